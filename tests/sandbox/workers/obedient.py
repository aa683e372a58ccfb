"""A worker that runs the Python it is sent."""

import ctypes  # noqa: F401 - warm for every job


def main(channel, peer):
    exec(channel.receive(), {"channel": channel, "peer": peer})
