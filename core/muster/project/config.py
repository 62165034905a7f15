"""`muster.toml`."""

import os
import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from muster.errors import CannotCheck
from muster.rules.table import RULES, Severity
from muster.syntax.problem import Problem
from muster.wording.words import closest, did_you_mean, listing, printable, quote

CONFIG_NAME = "muster.toml"

_LEVELS = ("error", "warning", "hint", "off")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class _Settings(msgspec.Struct):
    exclude: list[str] = []
    base: str | None = None
    rules: dict[str, str] = {}
    ignore: dict[str, list[str]] = {}


def _glob(pattern: str) -> str:
    """As in .gitignore: with no inner slash it matches at any depth; a folder covers its files."""
    pattern = pattern.rstrip("/")
    anywhere = "" if "/" in pattern else "(?:.*/)?"
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", pattern.removeprefix("./").lstrip("/"))
    return anywhere + "".join(_WILDCARDS.get(one) or re.escape(one) for one in pieces) + "(?:/.*)?"


def _globs(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_glob, patterns)), re.DOTALL)


class Config:
    def __init__(self, settings: _Settings | None = None) -> None:
        settings = settings or _Settings()
        self.base = settings.base
        self._exclude = _globs(settings.exclude) if settings.exclude else None
        self._ignore = [(_globs([glob]), rules) for glob, rules in settings.ignore.items()]
        self._levels: dict[str, Severity | Literal["off"]] = msgspec.convert(
            settings.rules, dict[str, Severity | Literal["off"]]
        )

    def excludes(self, relative_path: str) -> bool:
        return self._exclude is not None and self._exclude.fullmatch(relative_path) is not None

    def ignored_rules(self, relative_path: str) -> set[str]:
        ignored = {rule for rule, level in self._levels.items() if level == "off"}
        return ignored.union(
            *(rules for glob, rules in self._ignore if glob.fullmatch(relative_path))
        )

    def severity(self, problem: Problem) -> Severity:
        level = self._levels.get(problem.rule) or RULES[problem.rule].family.severity
        return "hint" if problem.mild or level == "off" else level


def load_config(folder: str) -> Config:
    path = os.path.join(folder, CONFIG_NAME)
    if not os.path.exists(path):
        return Config()
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            data = tomllib.loads(file.read())
        for key in data:
            _require_known(key, _Settings.__struct_fields__, "a setting")
        settings = msgspec.convert(data, _Settings)
        for rule, level in settings.rules.items():
            _require_rule(rule, lowered=level != "error")
            if level not in _LEVELS:
                raise ValueError(f"{quote(rule)} must be {listing(map(quote, _LEVELS), 'or')}.")
        for rule in set().union(*settings.ignore.values()):
            _require_rule(rule, lowered=True)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise CannotCheck(printable(f"{path}: {error}")) from None
    return Config(settings)


def _require_known(word: str, known: Iterable[str], what: str) -> None:
    if word not in known:
        raise ValueError(f"{quote(word)} is not {what}{did_you_mean(closest(word, [*known]))}")


def _require_rule(name: str, lowered: bool) -> None:
    _require_known(name, RULES, "a rule")
    if lowered and RULES[name].family.fixed:
        raise ValueError(f"{quote(name)} can't be lowered, since such a file can never pass.")
