import os
from pathlib import Path

import pytest

from falsework.errors import InputError
from falsework.pipeline.batch import find_submissions


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = (
        *("10.py", "2.py", "Ada Lovelace_77/Main.java", "essay.docx", "solution.py", "tests/a.py"),
        *(".git/hook.py", "__MACOSX/._2.py", "env/pyvenv.cfg", "env/site.py"),
    )
    for name in names:
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).touch()
    return Path("class")


def test_a_folder_gives_its_source_files_in_natural_order_without_the_teachers(folder):
    teachers = [folder.resolve() / "solution.py", folder / "tests"]
    found = find_submissions([folder, folder / "2.py"], teachers)
    names = [file.relative_to(folder).as_posix() for file in found.files]
    assert names == ["2.py", "10.py", "Ada Lovelace_77/Main.java"]
    assert (found.left_out, found.refused) == ([folder / "essay.docx"], {})


def test_a_file_that_is_named_gets_a_row_whatever_it_is(folder):
    named = [folder / "essay.docx", folder / "missing.py"]
    assert find_submissions(named, []).files == named


def test_a_link_or_a_pipe_in_a_folder_is_not_opened(folder):
    (folder / "cheat.py").symlink_to("solution.py")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe.py")
    found = find_submissions([folder], [folder / "solution.py"])
    assert found.refused.keys() == {folder / "cheat.py", folder / "pipe.py"} < set(found.files)
    assert folder / "loop" in found.left_out


def test_a_folder_without_a_source_file_is_refused(tmp_path):
    (tmp_path / "answers.zip").touch()
    with pytest.raises(InputError, match="no submissions"):
        find_submissions([tmp_path], [])
