"""The file being edited, together with the catalogue that gives it meaning."""

from collections.abc import Collection
from functools import cached_property

from muster.check import Checker, lookup_of
from muster.errors import Refused
from muster.model.army import ArmyList
from muster.model.army_rules import ArmyRule
from muster.model.schema import Spec, Variants, spec_at
from muster.project.army_rules import catalogues_of_rules
from muster.project.linking import Linker
from muster.project.source import Source
from muster.reading.kinds import SPECS
from muster.rules.fix import value_at
from muster.rules.lists.validation import Verdict
from muster.rules.lookup import Lookup
from muster.syntax.cursor import Cursor, cursor_at
from muster.syntax.lexer import Token
from muster.syntax.style import Style
from muster.syntax.tree import Object, Path


class Context:
    def __init__(self, checker: Checker, source: Source) -> None:
        self.checker = checker
        self.linker = checker.linker
        self.project = checker.project
        self.source = source
        self.reading = source.reading
        self.text = self.reading.text.content

    @cached_property
    def style(self) -> Style:
        return Style.of(self.text)

    @cached_property
    def catalogue(self) -> Source | None:
        """The catalogue that is being edited, or that the edited list takes."""
        found = self.linker.link(self.source).catalogue if self.army else self.source
        return found if lookup_of(found) else None

    @property
    def required_catalogue(self) -> Source:
        if self.catalogue is None:
            raise Refused("No catalogue that can be read was found for this file.")
        return self.catalogue

    @cached_property
    def home(self) -> Linker:
        """The linker of the catalogue's project, which an unsaved list is no part of."""
        return self.linker.home_of(self.required_catalogue)

    @property
    def lookup(self) -> Lookup | None:
        return lookup_of(self.catalogue)

    @property
    def army(self) -> ArmyList | None:
        return self.reading.model if isinstance(self.reading.model, ArmyList) else None

    def rules_catalogues(self, codes: Collection[str]) -> list[Source]:
        """Return the catalogues that the edited rules file may name: of these codes, if any."""
        found = catalogues_of_rules(self.linker, self.source)
        return [source for source in found if not codes or source.identity.code in codes]

    def rule_at(self, path: Path) -> ArmyRule | None:
        rule = self.model_at(path[:2])
        return rule if isinstance(rule, ArmyRule) else None

    @cached_property
    def verdict(self) -> Verdict | None:
        if self.army is None or self.lookup is None or self.reading.too_large:
            return None
        return self.source.validator.check(self.army, self.lookup)

    def cursor(self, offset: int, enter_at_bracket: bool = False) -> Cursor | None:
        if self.reading.kind is None or self.reading.too_large:
            return None
        return cursor_at(self.reading.root, offset, enter_at_bracket)

    def spec(self, cursor: Cursor) -> Spec | None:
        """Return what the container around the cursor should be."""
        spec = spec_at(SPECS[self.reading.kind or "catalogue"], cursor.path)
        node = cursor.containers[-1]
        if isinstance(spec, Variants) and isinstance(node, Object):
            tag = node.get(spec.key.name)
            return spec.records.get(str(tag.value), spec) if isinstance(tag, Token) else spec
        return spec

    def model_at(self, path: Path) -> object:
        """Return the part of the model at a path, or None."""
        return value_at(self.reading.model, path)
