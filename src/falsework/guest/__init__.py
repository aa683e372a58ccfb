"""The code that runs inside the sandbox, beside the program under test.

`calls` runs a single file, `scripts` runs a user's tests against it from a second job, and
`project` runs under a project's own interpreter. `wire` and `snapshots` carry values out.

Nothing here imports the rest of falsework, and imports are relative, because `project` is copied
under another name. It takes `wire`, `snapshots` and `calls.nodes` with it, so those also work on
Python 3.8.
"""
