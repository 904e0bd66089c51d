"""A Fetch is extracted, archived and committed. What leaves the last pipeline is an article record."""
