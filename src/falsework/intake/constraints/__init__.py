"""Read what a description says about valid inputs, and tell whether an input obeys it."""

from falsework.intake.constraints.reader import read_constraints

__all__ = ["read_constraints"]
