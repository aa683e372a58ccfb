"""Quick repairs: small edits, found by search and checked by execution, with no model."""

from falsework.quickfix.choose import Undecided
from falsework.quickfix.repairs import Fix, Repairs, repair

__all__ = ["Fix", "Repairs", "Undecided", "repair"]
