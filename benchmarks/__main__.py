"""./run python -m benchmarks [SECTION ...]

Needs Linux, git, a C compiler, an otherwise idle machine and, for the peers, `./run pip install rlax`.
The section `workflow` needs pandoc, and `explorer` needs Chromium.
"""

import argparse
from importlib import import_module

SECTIONS = ["control", "learners", "parts", "measures", "tasks", "returns", "figures", "workflow", "explorer"]

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("sections", nargs="*", default=SECTIONS)
for section in parser.parse_args().sections:
    if section not in SECTIONS:
        parser.error(f"there is no section '{section}'")
    print(f"\n{section}\n{'-' * len(section)}", flush=True)
    import_module(f"benchmarks.{section}").main()
