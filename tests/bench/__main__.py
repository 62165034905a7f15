"""The benchmark. It prints Markdown: python -m tests.bench [--seed N] [SECTION…]"""

import argparse
import os
import platform
import sys
import time

from tests.bench import army_rules, cliffs, editor, headless, projects, requests, tables, waits

SECTIONS = [editor.keystrokes, editor.worst, editor.start, requests.requests, requests.jobs]
SECTIONS += [cliffs.lists, cliffs.projects, cliffs.junk]
SECTIONS += [headless.check, headless.commands, headless.season, headless.library]
SECTIONS += [tables.tables, army_rules.army_rules, waits.busy, waits.slow_git, waits.memory]
NAMES = [section.__name__ for section in SECTIONS]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("sections", nargs="*", help=", ".join(NAMES))
options = parser.parse_args()
if unknown := set(options.sections) - set(NAMES):
    parser.error(f"no such section: {', '.join(unknown)}")
print(
    f"Seed {options.seed}; {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
    f"Python {platform.python_version()}."
)
with projects.FOLDER:
    for name, section in zip(NAMES, SECTIONS, strict=True):
        if name in (options.sections or NAMES):
            started = time.monotonic()
            section(options.seed)
            print(f"({name} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
