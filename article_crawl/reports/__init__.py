"""Views of the collection, shared by the commands."""
