"""Lists of headlines: where they are on a page, and whether they offer more."""
