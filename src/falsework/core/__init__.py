"""The frozen data that every other package shares."""
