"""Ways into the collection besides following links: search archives, URL lists, files, and the date checker.

They download through `download`, queue URLs through `frontier`, and store only through `collection`.
"""
