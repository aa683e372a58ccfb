"""Where programs are read, edited and run under a patch: one file, or a project."""
