"""Files as text: read, align, diff, write and undo."""
