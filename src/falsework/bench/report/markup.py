"""Sections as Markdown and as LaTeX."""

import re
from collections.abc import Iterator, Sequence

from falsework.bench.report.layout import Row, Section, Table
from falsework.text.spreadsheet import one_line

_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.")
_LATEX_SPECIALS = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "–": "--",
    }
)


def as_markdown(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        blocks += [f"# {_markdown(section.title)}", _markdown(section.facts)]
        blocks += [f"> **Warning:** {_markdown(warning)}" for warning in section.warnings]
        for table in section.tables:
            blocks += [f"## {_markdown(table.title)}", "\n".join(_markdown_table(table))]
            blocks.append(_markdown(table.note))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", one_line(text))


def _markdown_table(table: Table) -> Iterator[str]:
    width = len(table.columns)
    yield _markdown_row(table.columns)
    yield "|" + "---|" * table.labels + "--:|" * (width - table.labels)
    for group in table.groups:
        if group.title:
            yield f"| **{_markdown(group.title)}** |" + " |" * (width - 1)
        yield from map(_markdown_row, group.rows)


def _markdown_row(row: Row) -> str:
    return f"| {' | '.join(map(_markdown, row))} |"


def as_latex(sections: Sequence[Section]) -> str:
    lines = [r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}."]
    for section in sections:
        for table in section.tables:
            lines += ["", *_latex_table(table, section)]
    return "\n".join(lines) + "\n"


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX_SPECIALS)


def _latex_table(table: Table, section: Section) -> Iterator[str]:
    """Yield a table's lines, with its section's facts and warnings, as it is copied out alone."""
    width = len(table.columns)
    yield from (r"\begin{table*}", r"\centering")
    yield rf"\caption{{{_latex(f'{table.title}. {section.title}.')}}}"
    yield r"\begin{adjustbox}{max width=\linewidth}"
    yield rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (width - table.labels)}}}"
    yield from (r"\toprule", _latex_row(table.columns))
    for group in table.groups:
        yield r"\midrule"
        if group.title:
            yield rf"\multicolumn{{{width}}}{{l}}{{\emph{{{_latex(group.title)}}}}} \\"
        yield from map(_latex_row, group.rows)
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}")
    small_print = " ".join(filter(None, (section.facts, *section.warnings, table.note)))
    yield rf"\par\smallskip{{\footnotesize {_latex(small_print)}\par}}"
    yield r"\end{table*}"


def _latex_row(row: Row) -> str:
    # Without the braces, a leading `[` or `*` would be an argument of the line break before it.
    return "{}" + " & ".join(map(_latex, row)) + r" \\"
