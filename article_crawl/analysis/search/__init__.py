"""Selects articles by words, pattern, site, author and date, and shows the hits. It only reads the store."""
