import subprocess

import pytest

from falsework.changes.git import read_versions
from falsework.errors import InputError
from tests.support.projects import write
from tests.support.repositories import commit, git

PATCH = "--- a/m.py\n+++ b/m.py\n@@ -1 +1 @@\n-x = 2\n+x = 9\n"


@pytest.fixture
def repository(tmp_path):
    root = commit(tmp_path / "r", {"m.py": "x = 1\n", "gone.py": "", ".gitignore": "ignored.py\n"})
    return commit(root, {"m.py": "x = 2\n"})


def sides_of(versions, path):
    return versions.read(versions.old, path), versions.read(versions.new, path)


def test_the_working_tree_counts_whether_staged_or_untracked(repository):
    write(repository, {"m.py": "x = 3\n", "new é.py": "y = 1\n", "ignored.py": "", "sub/a": ""})
    write(repository, {"env/pyvenv.cfg": "", "env/lib/big.py": ""})
    git(repository, "rm", "-q", "gone.py")
    versions = read_versions(repository / "sub", "HEAD")
    assert versions.changed == ("gone.py", "m.py", "new é.py", "sub/a")
    assert sides_of(versions, "m.py") == (b"x = 2\n", b"x = 3\n")
    assert sides_of(versions, "gone.py") == (b"", None)
    assert sides_of(versions, "new é.py") == (None, b"y = 1\n")


@pytest.mark.parametrize("base", ["HEAD~1..HEAD", "HEAD~1..", "HEAD~1...main"])
def test_a_range_ignores_the_working_tree(repository, base):
    write(repository, {"m.py": "x = 3\n", "new.py": ""})
    versions = read_versions(repository, base)
    assert versions.changed == ("m.py",)
    assert sides_of(versions, "m.py") == (b"x = 1\n", b"x = 2\n")
    assert sides_of(versions, "new.py") == (None, None)


def test_a_patch_is_applied_to_the_base_and_nothing_is_written(repository, tmp_path):
    write(tmp_path, {"fix.diff": PATCH, "r/m.py": "x = 3\n", "r/gone.py": ""})

    def state():
        return {path: path.read_bytes() for path in repository.rglob("*") if path.is_file()}

    before = state()
    versions = read_versions(repository, "HEAD", tmp_path / "fix.diff")
    assert sides_of(versions, "m.py") == (b"x = 2\n", b"x = 9\n")
    assert read_versions(repository, "HEAD").changed == ("m.py",)
    assert state() == before


@pytest.mark.parametrize(
    "saved",
    [
        PATCH.replace("\n", "\r\n").encode(),
        PATCH.replace("\n", "\r\n").encode("utf-16"),
        PATCH.encode("utf-8-sig").rstrip(),
        "".join(f"\x1b[1m{line}\x1b[m\n" for line in PATCH.splitlines()).encode(),
    ],
    ids=["crlf", "powershell", "no final newline", "colours"],
)
def test_a_patch_applies_as_people_save_it(repository, tmp_path, saved):
    (tmp_path / "fix.diff").write_bytes(saved)
    versions = read_versions(repository, "HEAD", tmp_path / "fix.diff")
    assert sides_of(versions, "m.py") == (b"x = 2\n", b"x = 9\n")


@pytest.mark.parametrize(
    ("base", "patch", "message"),
    [
        ("nowhere", None, "Unknown revision: nowhere"),
        ("--output=x", None, "Unknown revision"),
        ("HEAD~1", PATCH, "does not apply"),
        ("HEAD", "a letter\n", "does not apply"),
        ("HEAD~1..HEAD", PATCH, "is a range"),
    ],
)
def test_a_bad_revision_or_patch_is_named(repository, tmp_path, base, patch, message):
    write(tmp_path, {"fix.diff": patch or ""})
    with pytest.raises(InputError, match=message):
        read_versions(repository, base, patch and tmp_path / "fix.diff")


def test_no_repository_and_no_commit_are_named(tmp_path):
    with pytest.raises(InputError, match="not in a git repository"):
        read_versions(tmp_path, "HEAD")
    git(tmp_path, "init", "-q")
    with pytest.raises(InputError, match="no commit yet"):
        read_versions(tmp_path, "HEAD")


def test_an_unfinished_merge_is_named(repository):
    git(repository, "checkout", "-q", "-b", "other", "HEAD~1")
    commit(repository, {"m.py": "x = 5\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(repository, "merge", "main")
    with pytest.raises(InputError, match=r"merge is unfinished: m\.py"):
        read_versions(repository, "HEAD")


def test_a_shallow_clone_says_how_to_get_the_base(repository, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", repository.as_uri(), "shallow")
    with pytest.raises(InputError, match="--unshallow"):
        read_versions(tmp_path / "shallow", "HEAD~1")
