"""The file being edited, together with the catalogue that gives it meaning."""

from functools import cached_property

from muster.errors import Refused
from muster.model.army import ArmyList
from muster.model.schema import Spec, Variants, spec_at
from muster.project.project import Project
from muster.project.source import Source
from muster.reading.kinds import SPECS
from muster.rules.lookup import Lookup
from muster.rules.validation import Verdict
from muster.syntax.cursor import Cursor, cursor_at
from muster.syntax.lexer import Token
from muster.syntax.style import Style
from muster.syntax.text import Edit
from muster.syntax.tree import Object, Path

Edits = dict[Source, list[Edit]]


class Context:
    def __init__(self, project: Project, source: Source) -> None:
        self.project = project
        self.source = source
        self.reading = source.reading
        self.text = self.reading.text.content

    @cached_property
    def style(self) -> Style:
        return Style.of(self.text)

    @cached_property
    def catalogue(self) -> Source | None:
        """The file itself, or the catalogue that it takes."""
        found = self.project.link(self.source).catalogue if self.army else self.source
        usable = found and found.reading.kind == "catalogue" and not found.reading.too_large
        return found if usable else None

    @property
    def required_catalogue(self) -> Source:
        if self.catalogue is None:
            raise Refused("No catalogue that can be read was found for this file.")
        return self.catalogue

    @property
    def lookup(self) -> Lookup | None:
        return self.catalogue.reading.lookup if self.catalogue else None

    @property
    def army(self) -> ArmyList | None:
        return self.reading.model if isinstance(self.reading.model, ArmyList) else None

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
        """What the innermost container should be."""
        spec = spec_at(SPECS[self.reading.kind or "catalogue"], cursor.path)
        node = cursor.containers[-1]
        if isinstance(spec, Variants) and isinstance(node, Object):
            tag = node.get(spec.key.name)
            return spec.records.get(str(tag.value), spec) if isinstance(tag, Token) else spec
        return spec

    def model_at(self, path: Path) -> object:
        """The part of the model at a path, or None."""
        value: object = self.reading.model
        for step in path:
            if isinstance(value, tuple):
                known = str(step).isdecimal() and int(step) < len(value)
                value = value[int(step)] if known else None
            elif isinstance(value, dict):
                value = value.get(str(step))
            else:
                value = (
                    getattr(value, str(step))
                    if step in getattr(value, "__struct_fields__", ())
                    else None
                )
        return value
