"""A polite, crash-proof news crawler."""

__version__ = "0.1.0"
