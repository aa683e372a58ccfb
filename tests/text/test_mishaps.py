"""Writing and undoing under signals, full disks and other runs, in processes of their own."""

import itertools
import os
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from falsework.errors import InputError
from falsework.pipeline.regression_test import save_test
from falsework.storage import state_folder
from falsework.text import write
from falsework.text.source import read_source
from falsework.text.write import FileChange, recover, undo, write_files
from tests.support.writing import write_fix

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

OLD = {"a.py": b"a = 1\n", "b.py": b"b = 1\n", "gone.py": b"c = 1\n"}
NEW = {"a.py": b"a = 2\n", "b.py": b"b = 2\n" * 1000, "sub/new.py": b"d = 2\n"}


@pytest.fixture
def folder(tmp_path):
    for name, content in OLD.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def write_all(folder):
    write_files([FileChange(folder / name, OLD.get(name), NEW.get(name)) for name in OLD | NEW])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def in_child(action):
    """Run `action` in a forked process. Return 0, 2 for an `InputError`, or minus a signal."""
    child = os.fork()
    if not child:
        status = 1
        try:
            action()
            status = 0
        except InputError:
            status = 2
        except KeyboardInterrupt:
            status = 130
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def is_stopped_at(step, blow, action):
    """Send a signal before the action's nth change to the disk. False if it has fewer."""
    steps = itertools.count()

    def counted(call):
        def before_call(*args, **more):
            if next(steps) == step:
                signal.raise_signal(blow)
            return call(*args, **more)

        return before_call

    def stopped():
        for name in ("fsync", "replace", "unlink", "rmdir"):
            setattr(os, name, counted(getattr(os, name)))
        action()

    status = in_child(stopped)
    assert status in (0, 130, -signal.SIGKILL)
    return status != 0


def without_room(size, action):
    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        action()

    return in_child(limited)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("undoing", [False, True])
def test_a_signal_at_any_step_leaves_all_files_old_or_all_new(folder, undoing, blow):
    seen = []
    for step in itertools.count():
        if undoing:
            write_all(folder)
        if not is_stopped_at(step, blow, undo if undoing else lambda: write_all(folder)):
            break
        assert set(contents(folder)) <= set(OLD | NEW)
        if blow == signal.SIGKILL:
            recover()
        seen.append(contents(folder))
        if seen[-1] == NEW:
            undo()
        assert contents(folder) == OLD
        assert not (folder / "sub").exists()
        recover()
    assert OLD in seen and NEW in seen


def killed_half_way(folder):
    for step in itertools.count():
        assert is_stopped_at(step, signal.SIGKILL, lambda: write_all(folder))
        if (folder / "a.py").read_bytes() == NEW["a.py"]:
            assert (folder / "b.py").read_bytes() == OLD["b.py"]
            return
        recover()


def test_undo_after_a_kill_takes_back_that_write_and_no_earlier_one(folder):
    earlier = folder / "earlier.py"
    write_files([FileChange(earlier, None, b"kept\n")])
    killed_half_way(folder)
    undo()
    assert contents(folder) == OLD | {"earlier.py": b"kept\n"}


def test_the_next_write_recovers_first_and_removes_what_was_staged_on_another_mount(
    folder, monkeypatch
):
    monkeypatch.setattr(write, "staging_folder", lambda path: path.parent)
    killed_half_way(folder)
    assert any(name.endswith(".part") for name in contents(folder))
    write_all(folder)
    assert contents(folder) == NEW


def test_recovery_keeps_an_edit_made_since_the_kill(folder):
    killed_half_way(folder)
    (folder / "b.py").write_bytes(b"mine\n")
    assert recover() == [folder / "a.py"]
    assert contents(folder) == OLD | {"b.py": b"mine\n"}


@pytest.mark.parametrize("room", [10, 4000], ids=["for the record", "for the second file"])
def test_without_room_nothing_changes_and_nothing_is_left(folder, room):
    assert without_room(room, lambda: write_all(folder)) == 2
    assert contents(folder) == OLD
    assert set(contents(state_folder())) <= {"undo/lock"}


ON_A_FULL_DISK = """
import pathlib, sys
from falsework.errors import InputError
from falsework.text.write import FileChange, write_files
small, large = (pathlib.Path(sys.argv[1], name) for name in ("small", "large"))
small.write_bytes(b"old"), large.write_bytes(b"old")
try:
    write_files([FileChange(small, b"old", b"new"), FileChange(large, b"old", bytes(10**5))])
except InputError as error:
    print(error, [file.read_bytes() for file in small.parent.iterdir()])
"""


def test_a_disk_that_fills_at_the_second_file_changes_neither(tmp_path):
    script = 'mount -t tmpfs -o size=32k none "$1" && echo mounted && "$2" -c "$3" "$1"'
    arguments = ["sh", "-c", script, "sh", tmp_path, sys.executable, ON_A_FULL_DISK]
    command = ["env", "unshare", "--map-root-user", "--mount", *arguments]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    if "mounted" not in printed:
        pytest.skip("a small disk needs user namespaces")
    assert printed.endswith("No space left on device. [b'old', b'old']\n")


def test_an_undo_without_room_can_be_repeated(folder):
    write_all(folder)
    assert without_room(2, undo) == 2
    assert contents(folder) == NEW
    undo()
    assert contents(folder) == OLD


def test_no_part_of_a_regression_test_is_left_by_a_kill_or_a_full_disk(folder):
    def save():
        save_test(folder / "test_it.py", "assert True\n")

    assert without_room(2, save) == 2
    assert is_stopped_at(1, signal.SIGKILL, save)
    assert contents(folder) == OLD


def test_of_two_runs_that_read_the_same_file_only_one_writes(folder, monkeypatch):
    source = read_source(folder / "a.py")
    locked, go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: (locked.set(), go_on.wait()))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(write_fix, source, "first\n")
        locked.wait()
        second = pool.submit(write_fix, source, "second\n")
        waited = not wait([second], timeout=0.1).done
        go_on.set()
        first.result()
        with pytest.raises(InputError, match="changed after it was read"):
            second.result()
    assert waited
    assert source.path.read_text() == "first\n"


def test_a_damaged_record_does_not_block_the_earlier_ones(folder):
    for name in ("a.py", "b.py"):
        write_files([FileChange(folder / name, OLD[name], NEW[name])])
    max(state_folder().rglob("*.json")).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        undo()
    assert undo() == [folder / "a.py"]
    assert contents(folder) == OLD | {"b.py": NEW["b.py"]}
