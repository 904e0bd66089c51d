"""Python runs this at start-up in every process that a test launches."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parent.parent / "loopback.py"))["install"]()
