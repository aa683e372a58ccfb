"""Writing and undoing under signals, failing writes and other runs, in processes of their own."""

import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from falsework.errors import InputError
from falsework.storage import state_folder
from falsework.text.source import read_source
from falsework.text.write import undo, write_fix

OLD, NEW = "x = 1\n", "x = 2\n" * 1000
# Waits for a line before each step that changes the disk, so that a signal can land at any of them.
STEPWISE = """
import os, pathlib, sys
from falsework.intake.source import read_source
from falsework.patch.regression import save_test
from falsework.patch.writing import undo, write_fix

def pausing(step):
    def paused(*args, **more):
        print(flush=True)
        sys.stdin.readline()
        return step(*args, **more)
    return paused

action, path, text = sys.argv[1], pathlib.Path(sys.argv[2]), sys.argv[3]
source = read_source(path)
os.fsync, os.replace = pausing(os.fsync), pausing(os.replace)
if action == "test":
    save_test(path.with_name("test_it.py"), text)
else:
    write_fix(source, text) if action == "write" else undo()
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "code.py").write_text(OLD)
    return tmp_path / "code.py"


def start(action, file, text=NEW, **more):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words = [sys.executable, "-B", "-c", STEPWISE, action, file, text]
    return subprocess.Popen(words, text=True, **pipes, **more)


def stopped_at(step, blow, action, file):
    """False if the action has fewer steps, and has ended."""
    with start(action, file) as process:
        process.stdin.write("\n" * step)
        process.stdin.flush()
        if not all(process.stdout.readline() for _ in range(step + 1)):
            assert process.wait() == 0
            return False
        process.send_signal(blow)
        assert process.wait() == -blow
    return True


def within(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("action", ["write", "undo"])
def test_a_signal_at_any_step_leaves_the_old_file_or_a_new_one_that_can_be_undone(
    file, action, blow
):
    seen = []
    while True:
        if action == "undo":
            write_fix(read_source(file), NEW)
        if not stopped_at(len(seen), blow, action, file):
            break
        seen.append(file.read_text())
        if seen[-1] == NEW:
            undo()
        assert file.read_text() == OLD
    assert set(seen) == {OLD, NEW}


@pytest.mark.parametrize("room", [10, 2000], ids=["for the record", "for the file"])
def test_without_room_nothing_changes_and_nothing_is_left(file, room):
    with start("write", file, **within(room)) as process:
        assert "InputError: Could not write" in process.communicate()[1]
    assert [path.read_text() for path in file.parent.iterdir()] == [OLD]
    with pytest.raises(InputError, match="Nothing to undo"):
        undo()


def test_an_undo_without_room_can_be_repeated(file):
    write_fix(read_source(file), NEW)
    with start("undo", file, **within(2)) as process:
        assert "InputError: Could not undo" in process.communicate()[1]
    assert file.read_text() == NEW
    assert undo().read_text() == OLD


def test_without_room_no_half_of_a_regression_test_is_left(file):
    with start("test", file, **within(10)) as process:
        assert "InputError: Cannot write" in process.communicate()[1]
    assert list(file.parent.iterdir()) == [file]


def test_of_two_runs_that_read_the_same_file_only_one_writes(file):
    late = read_source(file)
    with ThreadPoolExecutor() as pool, start("write", file, "first\n") as first:
        first.stdout.readline()  # it holds the lock, and has written nothing yet
        second = pool.submit(write_fix, late, "second\n")
        assert not wait([second], timeout=0.2).done
        assert first.communicate()[1] == ""
        with pytest.raises(InputError, match="changed after it was read"):
            second.result()
    assert file.read_text() == "first\n"
    assert undo().read_text() == OLD


def test_a_damaged_record_does_not_block_the_earlier_ones(file):
    other = file.with_name("other.py")
    other.write_text(OLD)
    for path in (file, other):
        write_fix(read_source(path), NEW)
    max(state_folder().rglob("*.json")).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        undo()
    assert (undo(), file.read_text(), other.read_text()) == (file, OLD, NEW)
