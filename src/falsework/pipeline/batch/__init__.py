"""Check or fix many files at once, such as all of a class's answers to one exercise."""

from falsework.pipeline.batch.debug_all import debug_all
from falsework.pipeline.batch.rows import Row, failure_groups
from falsework.pipeline.batch.submissions import Submissions, find_submissions

__all__ = ["Row", "Submissions", "debug_all", "failure_groups", "find_submissions"]
