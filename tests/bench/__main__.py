"""The benchmark. It prints Markdown: python -m tests.bench [--seed N] [PART…]"""

import argparse
import os
import platform

from tests.bench import editor, headless

PARTS = [editor.keystrokes, editor.start, editor.requests]
PARTS += [headless.check, headless.commands, headless.library]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in PARTS))
options = parser.parse_args()
if unknown := set(options.parts) - {part.__name__ for part in PARTS}:
    parser.error(f"no such part: {', '.join(unknown)}")
print(
    f"Seed {options.seed}; {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
    f"Python {platform.python_version()}."
)
for part in PARTS:
    if not options.parts or part.__name__ in options.parts:
        part(options.seed)
