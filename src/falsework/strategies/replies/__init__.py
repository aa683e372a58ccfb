"""Reading what a model wrote."""

from falsework.strategies.replies.code import read_code, read_proposal
from falsework.strategies.replies.sections import read_prose, read_sections

__all__ = ["read_code", "read_proposal", "read_prose", "read_sections"]
