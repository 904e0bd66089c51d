"""Spiders choose seeds, scope and how to download. They parse nothing."""
