"""The code that runs inside the sandbox, beside the program under test.

It needs only the standard library, imports its own modules relatively, and never imports
falsework. `wire`, `snapshots` and `nodes` also work on Python 3.8.
"""
