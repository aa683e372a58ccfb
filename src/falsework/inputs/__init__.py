"""Check, draw, list and shrink the valid inputs of an entry point."""

from falsework.inputs.domain import Domain

__all__ = ["Domain"]
