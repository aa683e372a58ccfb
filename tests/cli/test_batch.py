import csv
import json
import subprocess
import sys

import pytest

from falsework.cli import main
from tests.support.command import falsework

GIVEN = ("--tests", "class/tests.py", "--reference", "class/solution.py", "--model", "none")
RIGHT = "def double(n: int) -> int:\n    return n * 2\n"
WRONG = RIGHT.replace("*", "+")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    for name, text in {
        "ada.py": RIGHT,
        "ben.py": WRONG,
        "cy.py": WRONG,
        "dee.py": "",
        "eve.pdf": "%PDF",
        "solution.py": RIGHT.replace("n * 2", "sum([n, n])"),
        "tests.py": "assert double(3) == 6\nassert double(10) == 20\n",
    }.items():
        (tmp_path / "class" / name).write_text(text)
    return tmp_path


def test_json_is_a_line_a_file_and_a_spreadsheet_runs_no_name_or_output(folder):
    hostile = "=cmd|'é\n\x1b[2J'.py"
    (folder / hostile).write_text("def double(n):\n    raise ValueError('\\n=1+1\\x1b[2J')\n")
    done = falsework("check", "class", hostile, *GIVEN, "--json", "--csv", "marks.csv", cwd=folder)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["file"], row["status"], row["group"]) for row in rows] == [
        ("class/ada.py", "no-bug-found", None),
        ("class/ben.py", "bug-found", 1),
        ("class/cy.py", "bug-found", 1),
        ("class/dee.py", "error", None),
        (hostile, "bug-found", 2),
    ]
    assert done.returncode == 1
    assert "class/eve.pdf" in done.stderr
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = list(csv.DictReader(file))
    assert [line["status"] for line in sheet] == [row["status"] for row in rows]
    assert sheet[1]["finding"].startswith("double(n=3) gives 5; expected 6")
    assert sheet[-1]["file"] == "'=cmd|'é\\n\\x1b[2J'.py"
    assert all(cell.isprintable() for line in sheet for cell in line.values())


def test_fix_prints_a_table_with_a_patch_and_one_undo_reverses_all(folder):
    done = falsework("fix", "class", *GIVEN, "--write", cwd=folder)
    assert "Group 1, 2 files: double(n=3) gives 5" in done.stdout
    assert "4 files: 2 fixed, 1 no-bug-found, 1 error." in done.stdout
    fixed = [folder / "class" / name for name in ("ben.py", "cy.py")]
    assert [file.read_text() for file in fixed] == [RIGHT, RIGHT]
    assert falsework("undo", cwd=folder).returncode == 0
    assert [file.read_text() for file in fixed] == [WRONG, WRONG]
    subprocess.run(["git", "apply"], input=done.stdout, text=True, cwd=folder, check=True)
    assert [file.read_text() for file in fixed] == [RIGHT, RIGHT]


def test_a_hint_keeps_every_fix_out_of_the_output(folder):
    done = falsework("fix", "class/ben.py", "class/cy.py", *GIVEN, "--hint", "--json", cwd=folder)
    assert [json.loads(line)["lines"] for line in done.stdout.splitlines()] == [[2], [2]]
    assert "n * 2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("check class --csv class/ada.py", "would be overwritten"),
        ("check class --csv nowhere/marks.csv", "cannot be written"),
        ("check class --emit-test test_it.py", "is for one file"),
        ("check class --spec missing.md", "missing.md"),
        ("check class --reference missing.py", "missing.py"),
        ("fix class --candidate class/ada.py", "is for one file"),
        ("fix class --strategy nonsense", "nonsense"),
        ("fix class/ada.py class/ben.py --command true", "one file"),
    ],
)
def test_a_mistake_of_the_teachers_is_said_once(folder, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("falsework.cli.batch.interrupt_on_ctrl_c", lambda: None)
    monkeypatch.setattr(sys, "argv", ["falsework", *words.split(), "--model", "none"])
    with pytest.raises(SystemExit) as ended:
        main()
    printed = capsys.readouterr()
    assert (ended.value.code, printed.out, printed.err.count("Error:")) == (2, "", 1)
    assert cause in printed.err
    assert (folder / "class" / "ada.py").read_text() == RIGHT
