"""Call a single file's entry point, or run it as a whole program."""
