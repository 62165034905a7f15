"""The files under a root, saved and open."""

import os
from collections.abc import Iterable, Iterator

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue
from muster.project.config import Config
from muster.project.discovery import TABLE_ENDINGS, Discovery
from muster.project.paths import CONFIG_NAME, relative, shown
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.rules.diagnostics import File
from muster.wording import listing, quote


class Project:
    def __init__(self, root: str, config: Config) -> None:
        self.root = root
        self.config = config
        self.config_path = os.path.join(root, CONFIG_NAME)
        self.discovery: Discovery | None = None
        """None until the files have been found, before which no list can be linked."""
        self.saved: dict[str, Source] = {}
        self.buffers: dict[str, Buffer] = {}
        self._large = False
        self._additions = 0
        self._index: dict[tuple[Kind | None, str], list[Source]] | None = None

    def take(self, discovery: Discovery, sources: Iterable[Source]) -> None:
        """Install a discovery, with the sources for the files that are new or changed in it."""
        self.discovery = discovery
        self._large = discovery.is_large
        self.saved = {
            path: source for path, source in self.saved.items() if path in discovery.files
        }
        self.add(*sources)

    def add(self, *sources: Source) -> None:
        self.saved.update((source.path, source) for source in sources)
        self._index = None
        self._additions += 1

    def source_at(self, path: str) -> Source | None:
        return self.buffers.get(path) or self.saved.get(path)

    def sources(self) -> list[Source]:
        closed = [source for path, source in self.saved.items() if path not in self.buffers]
        return closed + list(filter(self.holds, self.buffers.values()))

    def name_of(self, source: File) -> str:
        return relative(source.path, self.root) if os.path.isabs(source.path) else source.path

    def holds(self, buffer: Buffer) -> bool:
        """Whether an open file is part of the project at all."""
        return not (buffer.is_leftover or self.config.excludes(self.name_of(buffer)))

    def is_listed(self, source: Source) -> bool:
        """Whether the walk found it, unlike an ignored copy that somebody opened or named."""
        return self.discovery is not None and source.path in self.discovery.files

    def members(self, kind: Kind, code: str) -> list[Source]:
        """Return the catalogues with a code, or the lists that ask for it."""
        saved = self._by_identity().get((kind, code), ())
        found = [source for source in saved if source.path not in self.buffers]
        opened = (buffer for buffer in self.buffers.values() if buffer.identity[:2] == (kind, code))
        return found + list(filter(self.holds, opened))

    def codes(self, kind: Kind) -> set[str]:
        """Return the catalogues' codes, or the codes that the lists ask for, saved or not."""
        pairs = [*self._by_identity(), *(buffer.identity[:2] for buffer in self.buffers.values())]
        return {code for its_kind, code in pairs if its_kind == kind}

    def _by_identity(self) -> dict[tuple[Kind | None, str], list[Source]]:
        if self._index is None:
            self._index = {}
            for source in self.saved.values():
                self._index.setdefault(source.identity[:2], []).append(source)
        return self._index

    def catalogues(self) -> list[Source]:
        codes = sorted(self.codes("catalogue"))
        return [source for code in codes for source in self.members("catalogue", code)]

    def read_catalogues(self) -> Iterator[tuple[Source, Catalogue]]:
        """Yield each catalogue whose code can be read. A large project's are let go in turn."""
        for source in self.catalogues():
            model = source.reading.model
            if isinstance(model, Catalogue) and model.code:
                yield source, model
                self.release_if_large(model.code)

    def release_if_large(self, code: str) -> None:
        """In a large project, let go of a catalogue and its lists unless any of them is open."""
        if self._large and all(buffer.identity.code != code for buffer in self.buffers.values()):
            for source in self.members("catalogue", code) + self.members("list", code):
                source.release()

    @property
    def army_rules(self) -> list[str]:
        return self.discovery.army_rules if self.discovery else []

    @property
    def has_catalogues(self) -> bool:
        return any(kind == "catalogue" for kind, _ in self._by_identity())

    @property
    def catalogues_state(self) -> object:
        """A value that stays equal while no catalogue comes, goes or is edited."""
        opened = (buffer for buffer in self.buffers.values() if buffer.identity.kind == "catalogue")
        return self, self._additions, [(buffer.reading, buffer.stamp) for buffer in opened]

    def require_expected_lists(self) -> None:
        """A test that has lost its list, or a game its rules, must not pass by being skipped."""
        config = shown(self.config_path)
        for path in self.army_rules:
            if (rules := self.source_at(path)) is None or rules.identity.kind != "rules":
                name = quote(relative(path, self.root))
                why = "holds no army rules" if rules else "is no file here"
                raise CannotCheck(f'{config}: "army_rules" has {name}, which {why}.')
        for name in self.config.expectations:
            source = self.source_at(os.path.normpath(os.path.join(self.root, name)))
            if source is None or source.identity.kind != "list":
                raise CannotCheck(f"{config}: [expect] names {quote(name)}, which is no list here.")


def configured_tables(project: Project) -> list[str]:
    found = (path for entry in project.config.tables for path in tables_of_entry(project, entry))
    return list(dict.fromkeys(found))


def tables_of_entry(project: Project, entry: str) -> list[str]:
    """Return the files that an entry under `tables` names. Raises `CannotCheck` if none."""
    path = os.path.normpath(os.path.join(project.root, entry.replace("\\", "/")))
    if os.path.isfile(path) and path.lower().endswith(TABLE_ENDINGS):
        return [path]
    walked = project.discovery.tables if project.discovery else ()
    matches = project.config.tables[entry]
    found = sorted(path for path in walked if matches(relative(path, project.root)))
    if not found:
        raise CannotCheck(
            f'{shown(project.config_path)}: "tables" has {quote(entry)}, '
            f"which matches no {listing(TABLE_ENDINGS, 'or')} file."
        )
    return found
