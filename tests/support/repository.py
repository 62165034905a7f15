"""A real git repository to write files into."""

import json
import os
import subprocess

# Muster reads these to learn what was pushed, and the push that runs the tests is none of theirs.
for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_COMMIT_"))]:
    del os.environ[name]

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
ENVIRONMENT |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
SETTINGS = ["-c", "user.name=Muster tests", "-c", "user.email=tests@example.invalid"]


def write(path, content):
    """Write data as indented JSON, and text or bytes as they are."""
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Repository:
    def __init__(self, folder, create=True):
        self.folder = folder
        if create:
            folder.mkdir(parents=True, exist_ok=True)
            self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        command = ["git", *SETTINGS, "-c", "gc.auto=0", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        return write(self.folder / name, content)

    def commit(self, **files):
        """Commit everything, after writing each of `files` as NAME.json."""
        for name, content in files.items():
            self.write(f"{name}.json", content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def clone(self, folder, *options):
        self.git("clone", *options, self.folder.as_uri(), folder)
        return Repository(folder, create=False)
