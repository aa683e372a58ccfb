"""Markdown code blocks that hold any text safely."""

import re


def fenced(code: str, language: str = "") -> str:
    """Return `code` as a code block that nothing inside it can close."""
    longest = max(map(len, re.findall(r"`+", code)), default=0)
    fence = "`" * max(3, longest + 1)
    body = code.strip("\n")
    return f"{fence}{language}\n{body}\n{fence}"
