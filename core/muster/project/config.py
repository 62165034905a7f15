"""`muster.toml`."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, get_args

import msgspec

from muster.errors import CannotCheck
from muster.project.paths import CONFIG_NAME, shown
from muster.rules.diagnostics import ILLEGAL, Diagnostic, Rule, Severity
from muster.rules.lists.expectations import Expectation
from muster.rules.registry import all_rules
from muster.wording import closest, did_you_mean, listing, printable, quote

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


_Level = Literal[Severity, "off"]
_EXAMPLES = {
    "exclude": 'exclude = ["archive", "drafts/*.json"]',
    "base": 'base = "origin/main"',
    "tables": 'tables = ["points/*.csv"]',
    "army_rules": 'army_rules = ["rules.json"]',
    "rules": '[rules], and below it catalogue-version = "warning"',
    "ignore": '[ignore], and below it "drafts/**" = ["slot"]',
    "expect": '[expect."a.json"], and below it rules = ["slot"] or points = 427',
}


class _Settings(msgspec.Struct):
    exclude: list[str] = []
    base: str | None = None
    tables: list[str] = []
    army_rules: list[str] = []
    rules: dict[str, str] = {}
    ignore: dict[str, list[str]] = {}
    expect: dict[str, Expectation] = {}


class Config:
    def __init__(self, settings: _Settings | None = None) -> None:
        settings = settings or _Settings()
        self.base = settings.base
        self.tables = {entry: matcher([entry]) for entry in settings.tables}
        self.army_rules = [entry.replace("\\", "/") for entry in settings.army_rules]
        if any("\0" in entry for entry in self.army_rules):
            raise ValueError('"army_rules" has a name that no file can have.')
        self.excludes = matcher(settings.exclude)
        self.expectations = {
            posixpath.normpath(name.replace("\\", "/")): expectation
            for name, expectation in settings.expect.items()
        }
        self._ignore = [(matcher([pattern]), rules) for pattern, rules in settings.ignore.items()]
        self.levels: dict[str, _Level] = msgspec.convert(settings.rules, dict[str, _Level])

    def ignored_rules(self, relative_path: str) -> set[str]:
        ignored = {rule for rule, level in self.levels.items() if level == "off"}
        return ignored.union(*(rules for matches, rules in self._ignore if matches(relative_path)))

    def severity(self, rule: Rule) -> Severity:
        level = self.levels.get(rule.name, rule.family.severity)
        return "hint" if level == "off" else level

    def graded(self, diagnostic: Diagnostic) -> Diagnostic:
        """Return it at its configured severity, unless it has one of its own."""
        if diagnostic.level or diagnostic.rule.name not in self.levels:
            return diagnostic
        return msgspec.structs.replace(diagnostic, level=self.severity(diagnostic.rule))


def load_config(folder: str) -> Config:
    path = os.path.join(folder, CONFIG_NAME)
    if not os.path.exists(path):
        return Config()
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            data = tomllib.loads(file.read())
        for key, value in data.items():
            _check_shape(key, value)
        settings = msgspec.convert(data, _Settings)
        _check_rules(settings)
        return Config(settings)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise CannotCheck(printable(f"{shown(path)}: {error}")) from None


def _check_shape(key: str, value: object) -> None:
    """msgspec's own messages are for programmers."""
    _require_known(key, _EXAMPLES, "a setting")
    entries = [*value.items()] if isinstance(value, dict) else []
    for name, inner in entries or [("", None)]:
        try:
            msgspec.convert({key: {name: inner} if entries else value}, _Settings)
        except msgspec.ValidationError:
            misplaced = _EXAMPLES.keys() & {name, *(inner if isinstance(inner, dict) else ())}
            if misplaced - {"rules"}:
                setting = quote(min(misplaced - {"rules"}))
                raise ValueError(f"{setting} must stand above all the [headings].") from None
            what = f"{quote(name)} under [{key}]" if name else quote(key)
            raise ValueError(f"{what} must be written like this: {_EXAMPLES[key]}") from None


def _check_rules(settings: _Settings) -> None:
    levels = get_args(_Level)
    for rule, level in settings.rules.items():
        _require_rule(rule, lowered=level != "error")
        if level not in levels:
            raise ValueError(f"{quote(rule)} must be {listing(map(quote, levels), 'or')}.")
    for rule in set().union(*settings.ignore.values()):
        _require_rule(rule, lowered=True)
    for name, expectation in settings.expect.items():
        if expectation == Expectation():
            raise ValueError(f'The entry for {quote(name)} needs "rules", "points" or both.')
        breakable = [known.name for known in all_rules().values() if known.family is ILLEGAL]
        for rule in sorted(expectation.rules or ()):
            _require_known(rule, breakable, "a rule that a list can break")


def _require_known(word: str, known: Iterable[str], what: str) -> None:
    if word not in known:
        raise ValueError(f"{quote(word)} is not {what}{did_you_mean(closest(word, [*known]))}")


def _require_rule(name: str, lowered: bool) -> None:
    _require_known(name, all_rules(), "a rule")
    if lowered and all_rules()[name].family.fixed:
        raise ValueError(f"{quote(name)} can't be lowered, since such a file can never pass.")
