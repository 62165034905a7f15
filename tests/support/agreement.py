"""Random events on disk, in git and in an editor, after which the server and the checker agree.

`python -m tests.support.agreement EVENTS [SEED]` runs it for longer than the tests do.
"""

import io
import json
import random
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from muster.cli.main import main
from tests.support.client import PATIENCE, Client
from tests.support.folders import tell
from tests.support.repository import Repository, write
from tests.support.samples import army, repriced, text

CATALOGUES = ["game.json", "fen.json", "old/game.json", "club/game.json", "released/game.json"]
LISTS = ["a.json", "old/b.json", "club/c.json", "club/lists/d.json"]
RULES = "rules.json"
CONFIGS = [
    "",
    'exclude = ["old"]',
    'exclude = ["game.json", "!club/game.json"]',
    '[rules]\ncatalogue-version = "warning"',
    'base = "released"',
    'base = "main"',
    'army_rules = ["rules.json"]',
    'army_rules = ["rules.json"]\nexclude = ["fen.json"]',
]
IGNORED = ["", "old/", "fen.json", "club/game.json", "d.json"]


class World:
    def __init__(self, folder, seed):
        self.rng = random.Random(seed)
        self.repository = Repository(folder)
        self.folder = folder
        write(folder / RULES, self.content_for(folder / RULES))
        write(folder / "muster.toml", self.rng.choice(["", CONFIGS[-1]]))
        self.repository.commit(game=repriced(50), a=army(), **{"released/game": repriced(50)})
        self.repository.git("branch", "work")
        self.opened = {}
        """The text of each open file when it was last the same as on disk."""
        self.history = []

    def content_for(self, file):
        rng, name = self.rng, file.relative_to(self.folder).as_posix()
        code, version = rng.choice(["marsh", "marsh", "fen"]), rng.choice(["1.0", "1.0", "1.1"])
        if name == RULES:
            rule = {"catalogues": [code], "units": [rng.choice(["scouts", "scouts", "eels"])]}
            data = {"army_rules": [rule | {"max": rng.choice([0, 1])}]}
        elif name in LISTS:
            data = army(
                catalogue=code, catalogue_version=version, points_limit=rng.choice([240, 500])
            )
        else:
            data = repriced(rng.choice([50, 55, 200]), code=code, version=version)
        return text(data)[: rng.choice([0, -1, -1] + [None] * 25)]

    def any_file(self):
        return self.folder / self.rng.choice([*CATALOGUES, *LISTS, RULES, RULES])

    def write_file(self):
        file = self.any_file()
        return write(file, self.content_for(file))

    def delete_file(self):
        (file := self.any_file()).unlink(missing_ok=True)
        return file

    def move_catalogue(self):
        old, new = (self.folder / name for name in self.rng.sample(CATALOGUES, 2))
        if old.exists():
            write(new, old.read_bytes())
            old.unlink()
        return old, new

    def configure(self):
        name = self.rng.choice(["muster.toml", "muster.toml", "club/muster.toml"])
        config = self.rng.choice([*CONFIGS[: None if name == "muster.toml" else 1], None])
        (self.folder / name).unlink(True) if config is None else write(self.folder / name, config)
        return name, config

    def ignore(self):
        name, pattern = (
            self.rng.choice([".gitignore", ".git/info/exclude"]),
            self.rng.choice(IGNORED),
        )
        write(self.folder / name, pattern + "\n")
        return name, pattern

    def commit(self):
        self.repository.commit()

    def switch(self):
        self.repository.commit()
        self.repository.git("switch", "--force", branch := self.rng.choice(["main", "work"]))
        return branch

    def merge(self):
        self.repository.commit()
        other = self.rng.choice(["main", "work"])
        try:
            self.repository.git("merge", "--no-edit", self.rng.choice(["--ff", "--no-ff"]), other)
        except AssertionError:
            self.repository.git("reset", "--hard")
        return other

    def open(self):
        if (file := self.any_file()).exists() and file not in self.opened:
            self.server.open(file)
            self.opened[file] = self.server.texts[file.as_uri()]
        return file

    def with_open_file(self, act):
        if self.opened:
            act(file := self.rng.choice(sorted(self.opened)))
            return file
        return None

    def close(self):
        def close(file):
            self.server.close(file)
            del self.opened[file]

        return self.with_open_file(close)

    def edit_and_save(self):
        def save(file):
            self.server.set_text(file, self.content_for(file))
            file.parent.mkdir(parents=True, exist_ok=True)
            self.server.save(file)
            self.opened[file] = self.server.texts[file.as_uri()]

        return self.with_open_file(save)

    def edit_and_discard(self):
        def discard(file):
            self.server.set_text(file, self.content_for(file))
            self.server.close(file)
            del self.opened[file]

        return self.with_open_file(discard)

    def step(self):
        events = [self.write_file] * 3 + [self.open] * 3 + [self.edit_and_save] * 2
        events += [self.delete_file, self.move_catalogue, self.configure, self.ignore, self.commit]
        events += [self.switch, self.merge, self.close, self.edit_and_discard]
        event = self.rng.choice(events)
        self.history.append((event.__name__, event()))
        tell(self.server)
        for file, old in self.opened.items():
            if file.exists() and (new := file.read_text()) != old:
                self.server.set_text(file, new)  # As an editor reloads it.
                self.opened[file] = new
                self.server.request("muster/catalogues", {})

    def checked(self):
        """Return each file's diagnostics from the checker, or None if it can't check."""
        with (
            chdir(self.folder),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()),
        ):
            status = main(["check", "--format", "json"])
        if status == 2:
            return None
        return {
            (self.folder / file["path"]).as_uri(): [
                (fault["rule"], fault["message"]) for fault in file["diagnostics"]
            ]
            for file in json.loads(out.getvalue())["files"]
        }

    def shown(self, uri):
        return [(fault["code"], fault["message"]) for fault in self.server.shown(uri)]

    def differences(self, expected):
        self.server.request("muster/status", {"uri": "untitled:wait"})
        # A file that git ignores is checked once it is opened, as it is once it is named.
        ignored = {file.as_uri() for file in self.opened if file.exists()} - expected.keys()
        uris = (expected.keys() | self.server.latest.keys()) - ignored
        wanted = {uri: expected.get(uri, []) for uri in uris}
        pairs = {uri: (self.shown(uri), wanted[uri]) for uri in uris}
        return {uri: pair for uri, pair in pairs.items() if pair[0] != pair[1]}

    def require_agreement(self):
        expected, deadline = self.checked(), time.monotonic() + PATIENCE
        while expected is not None and (found := self.differences(expected)):
            assert time.monotonic() < deadline, (found, self.history[-8:], sorted(self.opened))
            time.sleep(0.02)
        return expected is not None


def run(folder, seed, events, env=None):
    """Return the number of comparisons. `env` is the server's environment."""
    world, compared = World(folder, seed), 0
    with Client(folder, env=env) as world.server:
        for _ in range(events):
            for _ in range(world.rng.choice([1, 1, 1, 3])):
                world.step()
            compared += world.require_agreement()
    return compared


if __name__ == "__main__":
    first = int(sys.argv[2]) if sys.argv[2:] else 100
    for number in range(first, first + int(sys.argv[1]) // 50):
        with tempfile.TemporaryDirectory() as scratch:
            print(f"Seed {number}: {run(Path(scratch).resolve(), number, 50)} comparisons agreed.")
