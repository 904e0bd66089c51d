"""Speaks the APIs of publishing systems: what to ask, and what a reply says. It fetches nothing."""
