"""Check, draw, list and shrink the valid inputs of an entry point."""

from falsework.inputs.constants import constants_of
from falsework.inputs.domain import Domain
from falsework.inputs.function_space import FunctionSpace
from falsework.inputs.space import InputSpace
from falsework.inputs.usage_types import with_inferred_types

__all__ = ["Domain", "FunctionSpace", "InputSpace", "constants_of", "with_inferred_types"]
