"""Find out what a change to a project does, by running both versions on the same calls."""
