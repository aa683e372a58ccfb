"""Reading what a model wrote."""

from falsework.strategies.replies.code import read_code
from falsework.strategies.replies.sections import read_prose, read_sections

__all__ = ["read_code", "read_prose", "read_sections"]
