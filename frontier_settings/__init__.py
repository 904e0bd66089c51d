"""Frontera settings modules: values only."""
