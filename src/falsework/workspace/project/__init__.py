"""A failing test in a real project: find the function at fault, and make the suite its checker."""

from falsework.workspace.project.target import Target

__all__ = ["Target"]
