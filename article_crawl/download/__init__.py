"""Downloader middlewares, and download errors in plain words."""
