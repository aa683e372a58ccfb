"""Run a user's test against a program, with the test's own runner: pytest, unittest or doctest.

As a rule the test runs in one job and the program in another, so that the program never sees the
test and does not decide what counts as equal. The two meet only through a `Link`: plain data is
copied across it, and any other object is reached through a proxy.

A test that must reach into the program, as `mock.patch` does, runs together with it in one job.
"""
