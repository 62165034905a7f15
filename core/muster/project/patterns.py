"""The file patterns of `muster.toml`, which are those of `.gitignore`."""

import re
from collections.abc import Callable, Iterator, Sequence

from muster.wording.words import listing, quote

_STARS_IN_A_NAME = re.compile(r"(?<=[^/*])\*\*+|\*\*+(?=[^/*])")
_MOST_EXPANSIONS = 4


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches. It counts from muster.toml, and a folder's ends in a slash."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # Slow to import, and most projects have no pattern.

    lines = [line for pattern in patterns for line in _gitignore_lines(pattern)]
    try:
        matches = GitIgnoreSpec.from_lines(lines).match_file
    except (re.error, ValueError):
        raise ValueError(f"There is a bad pattern among {listing(map(quote, patterns))}.") from None
    if any(line.startswith("!") for line in lines):
        # No folder matches whole, since a file in it may be the exception.
        return lambda path: not path.endswith("/") and matches(path)
    return matches


def _gitignore_lines(pattern: str) -> Iterator[str]:
    negation = "!" * pattern.startswith("!")
    pattern = re.sub(r"\A\./", "/", pattern.removeprefix("!").replace("\\", "/")).rstrip("/ ")
    for line in _crossing_folders(pattern, _MOST_EXPANSIONS) if pattern else ():
        anywhere = "" if "/" in pattern else "**/"
        yield negation + anywhere + re.sub(r"\A#", r"\\#", line)


def _crossing_folders(pattern: str, times: int) -> Iterator[str]:
    """Unlike git's, our `**` crosses folders even within a name, as in `drafts/**.json`."""
    if not times or not _STARS_IN_A_NAME.search(pattern):
        yield pattern
        return
    for stars in "*", "*/**/*":
        yield from _crossing_folders(_STARS_IN_A_NAME.sub(stars, pattern, count=1), times - 1)
