"""Finds the articles that cite given sources."""
