"""The New York Times' metadata, from its Archive API."""
