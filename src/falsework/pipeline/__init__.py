"""What stands behind the API: load a task, run a strategy, and label what it hands back."""
