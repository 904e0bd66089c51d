"""Title, authors and the other descriptive fields."""
