"""A project, with all that the server keeps about it."""

from collections.abc import Mapping

from muster.check import Report, config_report
from muster.errors import CannotCheck
from muster.project.config import Config, load_config
from muster.project.discovery import Discovery
from muster.project.paths import Stamp, stamp_at
from muster.project.project import Project
from muster.rules.diagnostics import File
from muster.versions.folder_base import StartingPoint
from muster.versions.published import Published
from muster_lsp.baselines import Baselines
from muster_lsp.live_tables import LiveTables, OpenTable


class LiveProject(Project):
    def __init__(self, root: str = "", open_tables: Mapping[str, OpenTable] = {}) -> None:
        """One with no root holds files that have no place on disk."""
        super().__init__(root, Config())
        if not root:
            self.take(Discovery(), ())
        self.baselines = Baselines()
        self.tables = LiveTables(open_tables)
        self.git_state: object = None
        """Changes with every commit, fetch, tag and switch of branch."""
        self.start: StartingPoint | None = None
        """With no git and no base, the catalogues as the server first found them."""
        self.config_report: tuple[File, Report] | None = None
        self._config_stamp: Stamp | None = None
        self._config_faults: list[str] = []

    @property
    def table_subjects(self) -> object:
        """A value that changes along with the catalogues that the tables are about."""
        return self.catalogues_state, self.baselines.copies, self.config

    def published(self) -> Published:
        """This may run git."""
        return Published(self, strict=False, start=self.start)

    def reload_config(self) -> bool:
        """Read muster.toml if it has changed, and return whether it had."""
        last, self._config_stamp = self._config_stamp, stamp_at(self.config_path)
        if self._config_stamp == last:
            return False
        try:
            self.config, self._config_faults = load_config(self.root), []
        except CannotCheck as error:
            self.config = Config()
            self._config_faults = [f"{error} Muster is using its defaults until this is mended."]
        return True

    def check_config(self) -> bool:
        """Find what in muster.toml would stop the checker. Return whether anything is or was."""
        messages, last = self._config_faults + self.tables.entry_faults, self.config_report
        try:
            self.require_expected_lists()
        except CannotCheck as error:
            messages.append(str(error))
        self.config_report = config_report(self.config_path, messages) if messages else None
        return bool(last or messages)
