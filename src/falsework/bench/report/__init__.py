"""Tables, statistics and a page from stored runs.

docs/research/reports.md defines the figures.
"""

from falsework.bench.report.export import as_csv, as_json
from falsework.bench.report.markup import as_latex, as_markdown
from falsework.bench.report.page import write_page
from falsework.bench.report.studies import Study, read_studies
from falsework.bench.report.tables import lay_out
from falsework.bench.report.terminal import print_sections

__all__ = [
    "Study",
    "as_csv",
    "as_json",
    "as_latex",
    "as_markdown",
    "lay_out",
    "print_sections",
    "read_studies",
    "write_page",
]
