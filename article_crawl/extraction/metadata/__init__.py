"""Title, authors and the other descriptive fields. They read a `ParsedPage` and never change it."""
