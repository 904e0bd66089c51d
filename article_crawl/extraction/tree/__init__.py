"""Read-only views of the parsed page, which `Document` builds once and every field shares."""
