"""Python runs this at start-up in every process that a test launches."""

import runpy
from pathlib import Path

for name in ("loopback.py", "deprecations.py", "clock.py"):
    runpy.run_path(str(Path(__file__).parent.parent / name))["install"]()
