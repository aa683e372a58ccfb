"""Samples for a whole program: from its statement, or from a folder of pairs."""

from falsework.intake.samples.described import Samples, described_samples
from falsework.intake.samples.folder import folder_samples

__all__ = ["Samples", "described_samples", "folder_samples"]
