"""Read-only views of the parsed page, which `ParsedPage` builds once and every field shares."""
