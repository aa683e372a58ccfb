"""Valid inputs: telling, drawing, listing and shrinking them."""

from falsework.inputs.domain import Domain

__all__ = ["Domain"]
