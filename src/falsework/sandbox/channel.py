"""Messages on a stream: four bytes of length, most significant first, then that many bytes."""

import os

CHANNEL_FD = 3
PEER_FD = 4
HEADER = 4


def framed(message: bytes) -> bytes:
    """Return the message with its length before it."""
    return len(message).to_bytes(HEADER, "big") + message


class Channel:
    """A job's end of a stream. Its calls block."""

    def __init__(self, fd: int) -> None:
        self.fd = fd

    def send(self, message: bytes) -> None:
        rest = memoryview(framed(message))
        while rest:
            rest = rest[os.write(self.fd, rest) :]

    def receive(self) -> bytes:
        """Return the next message. Raises EOFError once the other end has gone."""
        return self.read(int.from_bytes(self.read(HEADER), "big"))

    def read(self, size: int) -> bytes:
        parts = []
        while size:
            try:
                part = os.read(self.fd, min(size, 1 << 18))
            except ConnectionResetError:
                part = b""
            if not part:
                raise EOFError("the other end of the channel has gone")
            parts.append(part)
            size -= len(part)
        return b"".join(parts)
