import base64
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.errors import InputError
from falsework.storage import state_folder
from falsework.text.source import read_source
from falsework.text.write import FileChange, undo, write_files
from tests.support.writing import write_fix


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my code.py"
    path.write_bytes(b"x = 1\r\n")
    return path


def test_a_symlink_and_the_executable_bit_survive(file):
    file.chmod(0o751)
    link = file.with_name("link.py")
    link.symlink_to(file)
    write_fix(read_source(link), "x = 2\n")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"x = 2\r\n", 0o751)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_survives(file):
    os.chown(file, 1234, 4321)
    write_fix(read_source(file), "x = 2\n")
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 4321)


def test_a_file_that_changed_meanwhile_is_not_overwritten(file):
    source = read_source(file)
    file.write_text("mine\n")
    with pytest.raises(InputError, match="changed after it was read"):
        write_fix(source, "x = 2\n")
    assert file.read_text() == "mine\n"
    with pytest.raises(InputError, match="Nothing to undo"):
        undo()


def test_nothing_is_written_if_no_undo_record_can_be_stored(file):
    state_folder().write_text("in the way")
    with pytest.raises(InputError, match="Could not write"):
        write_fix(read_source(file), "x = 2\n")
    assert file.read_bytes() == b"x = 1\r\n"


def test_undo_keeps_later_edits(file):
    write_fix(read_source(file), "x = 2\n")
    file.write_text("mine\n")
    with pytest.raises(InputError, match="was edited"):
        undo()
    assert file.read_text() == "mine\n"


def test_a_damaged_record_is_named(file):
    write_fix(read_source(file), "x = 2\n")
    next(state_folder().rglob("*.json")).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        undo()


def test_writes_made_at_once_can_each_be_undone_by_name(tmp_path):
    files = [tmp_path / f"{number}.py" for number in range(4)]
    for file in files:
        file.write_text("old\n")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: write_fix(read_source(file), "new\n"), files))
    assert [file.read_text() for file in files] == ["new\n"] * 4
    assert [undo(file)[0].read_text() for file in files] == ["old\n"] * 4


@given(texts=st.lists(st.text("abé\r\n", max_size=8), max_size=3))
def test_undo_walks_back_through_every_write(file, texts):
    history = []
    for number, text in enumerate(texts):
        history.append(file.read_bytes())
        write_fix(read_source(file), f"{number}{text}")
    for before in reversed(history):
        assert undo()[0].read_bytes() == before


def test_changed_new_and_removed_files_are_written_and_undone_together(file):
    script, added = file.with_name("run.sh"), file.parent / "new" / "deep" / "added.py"
    script.write_bytes(b"exit\n")
    script.chmod(0o750)
    write_files(
        [
            FileChange(file, b"x = 1\r\n", b"x = 2\r\n"),
            FileChange(script, b"exit\n", None),
            FileChange(added, None, b"y = 1\n"),
        ]
    )
    assert (file.read_text(), script.exists(), added.read_text()) == ("x = 2\n", False, "y = 1\n")
    assert added.stat().st_mode == file.stat().st_mode
    assert undo(added) == [file, script, added]
    assert sorted(file.parent.iterdir()) == [file, script]
    assert (file.read_text(), script.stat().st_mode & 0o777) == ("x = 1\n", 0o750)


@pytest.mark.parametrize("before", [None, b"stale\n"])
def test_one_stale_file_stops_the_whole_write(file, before):
    added = file.with_name("added.py")
    with pytest.raises(InputError, match="py changed after it was read"):
        write_files([FileChange(added, None, b"new\n"), FileChange(file, before, b"new\n")])
    assert list(file.parent.iterdir()) == [file]


def test_one_edited_file_stops_the_whole_undo(file):
    added = file.with_name("added.py")
    write_files([FileChange(file, b"x = 1\r\n", b"new\n"), FileChange(added, None, b"new\n")])
    added.write_text("mine\n")
    with pytest.raises(InputError, match=r"added\.py was edited"):
        undo()
    assert (file.read_text(), added.read_text()) == ("new\n", "mine\n")


def test_a_file_and_its_link_cannot_be_changed_in_two_ways(file):
    link = file.with_name("link.py")
    link.symlink_to(file)
    old = file.read_bytes()
    with pytest.raises(InputError, match="in two ways"):
        write_files([FileChange(file, old, b"one\n"), FileChange(link, old, b"two\n")])


def test_a_record_of_version_1_is_undone(file):
    record = {
        "version": 1,
        "path": str(file),
        "before": base64.b64encode(b"older\n").decode(),
        "after_sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
    }
    (state_folder() / "undo").mkdir(parents=True)
    (state_folder() / "undo" / "000000000001.json").write_text(json.dumps(record))
    assert (undo(), file.read_text()) == ([file], "older\n")
