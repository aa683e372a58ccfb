"""Rewrite a table of examples, from Markdown or copied with tabs, as `Input:` and `Output:`."""

import re
from collections.abc import Sequence

_INPUT = re.compile(r"(?:(?:sample|example|test) )?(?:inputs?|arguments|args)", re.I)
_OUTPUT = re.compile(
    r"(?:(?:sample|example|expected|correct) )?(?:outputs?|results?|answers?|returns?(?: value)?)"
    r"|expected",
    re.I,
)
_ASIDE = re.compile(r"#|no\.?|example|case|test(?: case)?|explanation|notes?|why|actual.*", re.I)
_CELL = re.compile(r'(?>(?:"(?>(?:[^"\\]|\\.)*)"|\\\||[^|])+)')
_RULE = re.compile(r"[\s|:-]*+")


def with_tables_spelled(text: str) -> str:
    """Return the text with each row of such a table as a labelled example."""
    lines: list[str] = []
    header: list[str] = []
    for line in text.split("\n"):
        cells = _cells(line)
        if header and len(cells) > 1:
            lines.append("" if _RULE.fullmatch(line) else _spelled(header, cells))
        elif _is_header(cells):
            header = cells
        else:
            header = header if not line.strip() else []
            lines.append(line)
    return "\n".join(lines)


def _cells(line: str) -> list[str]:
    if "|" not in line:
        return [cell.strip() for cell in line.strip().split("\t")]
    return [cell.strip().replace("\\|", "|") for cell in _CELL.findall(line.strip())]


def _is_header(cells: Sequence[str]) -> bool:
    given = _input_columns(cells)
    named = all(_INPUT.fullmatch(cells[at]) or cells[at].isidentifier() for at in given)
    return bool(given) and named


def _input_columns(header: Sequence[str]) -> list[int]:
    """Return the positions of the columns before the first answer, less those of remarks."""
    answer = next((at for at, title in enumerate(header) if _OUTPUT.fullmatch(title)), 0)
    return [at for at in range(answer) if not _ASIDE.fullmatch(header[at])]


def _spelled(header: Sequence[str], cells: Sequence[str]) -> str:
    row = [*cells, *[""] * len(header)]
    given = (
        row[at] if _INPUT.fullmatch(header[at]) else f"{header[at]} = {row[at]}"
        for at in _input_columns(header)
    )
    answers = [at for at, title in enumerate(header) if _OUTPUT.fullmatch(title)]
    # Beside an expected output, a plain one is what the faulty code gave.
    answer = max(answers, key=lambda at: header[at].lower().startswith(("expected", "correct")))
    return f"Input: {', '.join(given)}\nOutput: {row[answer]}\n"
