"""Other people's text as one line of a table, or one cell of a spreadsheet."""


def one_line(text: str) -> str:
    """Return the text with line breaks and other invisible characters spelled out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def text_cell(text: str) -> str:
    """Return the text on one line, with an apostrophe before what would be run as a formula."""
    line = one_line(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line
