"""The workspace of a single file."""
