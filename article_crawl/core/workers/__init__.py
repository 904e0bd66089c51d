"""Runs functions in processes that can be killed, so that one bad page costs only itself.

`pool.WorkerPool` is the way in. The package touches only its own processes and their pipes.
Every worker imports this file at its start, so the file imports nothing.
"""
