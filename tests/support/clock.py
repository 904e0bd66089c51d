"""Lets a test run the crawler at another time: TEST_CLOCK_OFF_BY is the number of seconds to add."""

import os
import time


def install():
    if seconds_off := float(os.environ.get("TEST_CLOCK_OFF_BY", 0)):
        time.time = lambda true_time=time.time: true_time() + seconds_off
