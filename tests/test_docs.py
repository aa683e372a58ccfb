"""The manual is short and current, its links lead somewhere, and its examples print what it shows.

A `console` block that shows output is a worked example. It is run by bash, beside a copy of
examples/ and the files that its page shows: a block after a paragraph such as "`sum.py`:".
In the output, `...` stands for any text.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools.command_reference import PAGE, reference

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MOST_WORDS = 15_000

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
SHOWN_FILE = re.compile(r"^`([\w/]+\.\w+)`[^\n]*:\n\n```\w*\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n", re.M)
MEASURED_LINE = re.compile(r"^(?:(Tried:) |\d+\.\d s, ).*", re.M)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", read(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def worked_examples():
    for page in MANUAL:
        blocks = [text for kind, text in BLOCK.findall(read(page)) if kind == "console"]
        for number, session in enumerate(blocks, 1):
            if COMMAND.sub("", session):
                yield pytest.param(page, session, id=f"{page.stem}-{number}")


def without_measurements(output):
    """Drop the time and the counts of inputs, which follow the machine's speed."""
    return MEASURED_LINE.sub(lambda line: line[1] or "Time", output)


def test_the_command_reference_is_current():
    assert read(PAGE) == reference(), "Run: python tools/command_reference.py"


def test_the_manual_keeps_to_its_word_limit():
    assert sum(len(read(page).split()) for page in MANUAL if page != PAGE) <= MOST_WORDS


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, file.name, anchor)
        for page in [*MANUAL, ROOT / "examples/README.md"]
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *pages = MANUAL
    assert {page.resolve() for page in pages} <= {file for file, _ in links(readme)}


def test_the_pages_that_the_source_names_exist():
    sources = (ROOT / "src").rglob("*.py")
    named = {name for file in sources for name in re.findall(r"docs/[\w/-]+\.md", read(file))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize(("page", "session"), list(worked_examples()))
def test_a_worked_example_prints_what_the_manual_shows(page, session, tmp_path):
    if "examples/" in session:
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, text in SHOWN_FILE.findall(read(page)):
        if name.startswith("examples/"):
            assert read(ROOT / name) == text
        else:
            (tmp_path / name).write_text(text, encoding="utf-8")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_AUTHOR_NAME": "a",
        "GIT_COMMITTER_NAME": "a",
        "EMAIL": "a@example.org",
    }

    done = subprocess.run(
        ["bash", "-ec", "\n".join(COMMAND.findall(session))],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )

    shown = without_measurements(COMMAND.sub("", session))
    printed = without_measurements(done.stdout)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, flags), done.stdout + done.stderr
