"""Runs functions in processes that can be killed, so that one bad page costs only itself.

Every worker imports this package, so it imports nothing itself.
"""
