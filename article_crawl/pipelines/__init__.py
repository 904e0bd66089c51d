"""The steps of a fetched page: extract (read and judge), archive, commit. Each takes one item of items.py, and
returns the next. What leaves the last is an article's record, for the user's pipelines and the feeds.
"""
