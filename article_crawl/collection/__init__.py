"""The one save."""
