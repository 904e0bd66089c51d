"""Python runs this at start-up in every process that a test launches."""

import os
import runpy
import time
from pathlib import Path

for guard in ("loopback.py", "deprecations.py"):
    runpy.run_path(str(Path(__file__).parent.parent / guard))["install"]()

if seconds_off := float(os.environ.get("TEST_CLOCK_OFF_BY", 0)):
    time.time = lambda true_time=time.time: true_time() + seconds_off
