"""Compare two programs by running them, and cut a fix down to what matters."""
