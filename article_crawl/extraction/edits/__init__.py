"""Tells an edit of an article from the clocks, counters and tokens that change around it. It sees only text."""
