"""The options of `fix` and `check`, each declared once."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(
        *names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False
    )


_WHAT, _MODEL, _OUTPUT = "What the code should do", "Model and limits", "Output"
_PROJECT = "In a project"

_FILES = "The source file. Several files, or a folder of them, give a table."

Files: TypeAlias = Annotated[list[Path], typer.Argument(help=_FILES, metavar="FILE...")]
OptionalFiles: TypeAlias = Annotated[
    list[Path] | None, typer.Argument(help=_FILES, metavar="[FILE]...", show_default=False)
]
Spec: TypeAlias = Annotated[
    Path | None,
    _option(_WHAT, "The description, with examples. Default: the docstring.", metavar="FILE"),
]
Function: TypeAlias = Annotated[
    str | None, _option(_WHAT, "The function or Class.method that is meant.", metavar="NAME")
]
Tests: TypeAlias = Annotated[
    Path | None,
    _option(
        _WHAT,
        "Assert lines, pytest functions, JSON Lines, or a folder of .in and .out.",
        metavar="PATH",
    ),
]
Reference: TypeAlias = Annotated[
    Path | None, _option(_WHAT, "A solution to compare with; it may be slow.", metavar="FILE")
]
Candidates: TypeAlias = Annotated[
    list[Path] | None,
    _option(_WHAT, "A fix to try first. May be repeated.", "--candidate", metavar="FILE"),
]
Generator: TypeAlias = Annotated[
    Path | None, _option(_WHAT, "A program that prints one input for a seed.", metavar="FILE")
]
Checker: TypeAlias = Annotated[
    Path | None,
    _option(_WHAT, "A program that judges an answer: checker INPUT OUTPUT ANSWER.", metavar="FILE"),
]

Pytest: TypeAlias = Annotated[
    list[str] | None,
    _option(_PROJECT, "Fix these failing tests; with no id, the first.", metavar="[NODE_ID]..."),
]
Issue: TypeAlias = Annotated[
    Path | None,
    _option(_PROJECT, "Reproduce this bug report as a test, and fix it.", metavar="FILE"),
]
Traceback: TypeAlias = Annotated[
    Path | None, _option(_PROJECT, "Fix the failure in this saved traceback.", metavar="FILE")
]
Command: TypeAlias = Annotated[
    str | None, _option(_PROJECT, "Take this command's exit status as FILE's test.", metavar="CMD")
]
Python: TypeAlias = Annotated[
    Path | None,
    _option(
        _PROJECT,
        "The project's interpreter. Default: its virtual environment.",
        "--python",
        metavar="PATH",
    ),
]
Env: TypeAlias = Annotated[
    list[str] | None, _option(_PROJECT, "Let the tests see this variable.", metavar="NAME")
]
AllowRead: TypeAlias = Annotated[
    list[Path] | None, _option(_PROJECT, "Let the tests read this path.", metavar="PATH")
]

Strategy: TypeAlias = Annotated[
    str | None,
    _option(
        _MODEL,
        "sr-exec (default), quick, sr, base, cot, pearl, react, ldb, coa, or an ablation of sr.",
        metavar="NAME",
    ),
]
Model: TypeAlias = Annotated[
    str | None,
    _option(
        _MODEL,
        "embedded (default), none, or PROVIDER:NAME with embedded, openai, azure, anthropic, "
        "google or ollama.",
        "--model",
        metavar="MODEL",
    ),
]
BaseUrl: TypeAlias = Annotated[
    str | None, _option(_MODEL, "The address of a compatible server.", metavar="URL")
]
Rounds: TypeAlias = Annotated[
    int | None, _option(_MODEL, "How often to revise a failing fix. Default: 2.", metavar="N")
]
Timeout: TypeAlias = Annotated[
    float | None, _option(_MODEL, "Stop then, with the best result so far.", metavar="SECONDS")
]
MaxCost: TypeAlias = Annotated[
    float | None, _option(_MODEL, "Send no request that could cost more in all.", metavar="USD")
]
Thorough: TypeAlias = Annotated[
    bool, _option(_MODEL, "Spend more time on cross-checking, and try more suspects.", "--thorough")
]
NoQuick: TypeAlias = Annotated[
    bool, _option(_MODEL, "Leave the quick repairs out of sr-exec.", "--no-quick")
]
Seed: TypeAlias = Annotated[int, _option(_MODEL, "Seeds the generated inputs.", metavar="N")]
NoSandbox: TypeAlias = Annotated[
    bool, _option(_MODEL, "Run code unconfined, with access to all your files.", "--no-sandbox")
]

Write: TypeAlias = Annotated[
    bool, _option(_OUTPUT, "Apply a proven fix. `falsework undo` reverses it.", "--write")
]
AllowRewrite: TypeAlias = Annotated[
    bool, _option(_OUTPUT, "Let `--write` apply a rewrite too.", "--allow-rewrite")
]
Hint: TypeAlias = Annotated[
    bool, _option(_OUTPUT, "Show the failing input and the place, not the fix.", "--hint")
]
EmitTest: TypeAlias = Annotated[
    Path | None,
    _option(_OUTPUT, "Write a pytest regression test, or for a name.in a sample.", metavar="FILE"),
]
Csv: TypeAlias = Annotated[
    Path | None,
    _option(_OUTPUT, "Write a spreadsheet with a row for each file.", "--csv", metavar="FILE"),
]
Json: TypeAlias = Annotated[bool, _option(_OUTPUT, "Print one JSON object.", "--json")]
