"""From a file as it was saved, through the diff and the write, back to the same bytes."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falsework.languages import language_named
from falsework.text.diff import readable_diff, unified_diff
from falsework.text.source import read_source, source_from_text
from falsework.text.write import undo
from falsework.verify.cosmetics import restore_layout
from tests.support.writing import write_fix

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1", "shift_jis"]
LINES = st.tuples(st.text("a-+\\ \t\f§", max_size=4), st.sampled_from(["\n", "\r\n", "\r"]))


def git(*words, cwd, patch=None):
    subprocess.run(["git", *words], input=patch, cwd=cwd, check=True, capture_output=True)


@settings(max_examples=100)
@given(
    st.lists(LINES, min_size=1, max_size=12), st.sampled_from(ENCODINGS), st.booleans(), st.data()
)
def test_diff_and_write_change_one_lines_bytes_and_undo_restores_all(lines, encoding, ended, data):
    at = data.draw(st.integers(0, len(lines) - 1))

    def saved(mended):
        rows = (f"{n}{text}{'§' * (n == mended)}{end}" for n, (text, end) in enumerate(lines))
        text = f"# coding: {encoding}\n{''.join(rows)}"
        return (text if ended else text.rstrip("\r\n")).encode(encoding)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a b.py")
        path.write_bytes(saved(at))
        fix = read_source(path).text
        path.write_bytes(saved(None))
        source = read_source(path)
        write_fix(source, fix)
        assert path.read_bytes() == saved(at)
        assert undo()[0].read_bytes() == saved(None)
        git("apply", cwd=folder, patch=unified_diff(source, fix, path.name))
        assert path.read_bytes() == saved(at)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_diff_applies_from_a_subfolder_of_a_repository(tmp_path, encoding):
    path = tmp_path / "inner" / "src" / "a.py"
    path.parent.mkdir(parents=True)
    path.write_text("x = 1\n", encoding)
    git("init", cwd=tmp_path)
    git(
        "apply",
        cwd=tmp_path / "inner",
        patch=unified_diff(read_source(path), "x = 2\n", "src/a.py"),
    )
    assert path.read_text(encoding) == "x = 2\n"


def test_a_long_file_of_like_lines_gets_a_short_diff():
    old, new = ("x\n" * 400 + f"{n}\n" + "x\n" * 2000 + f"{n}\n" + "x\n" * 400 for n in (1, 2))
    assert len(readable_diff(source_from_text(old), new, "a").splitlines()) == 20


def test_a_reformatted_file_keeps_only_its_real_changes():
    old = "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(40))
    fix = old.replace("x + 7\n", "x-7\n").replace("x + 31\n", "x-31\n")
    assert restore_layout(old, fix.replace(" + ", "+"), language_named("python")) == fix
