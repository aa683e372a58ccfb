"""A user's test in one job, run against the program in another.

The program must never see the test, and must not decide what counts as equal. So the two meet only
through a `Link`: plain data is copied across it, and any other object is reached through a proxy.
"""
