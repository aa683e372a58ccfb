import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.text.diff import changed_lines, readable_diff, unified_diff
from falsework.text.source import read_source, source_from_text

TEXTS = st.text("ab-+ \té\r\n\n", max_size=30).map(lambda text: f"first line{text}")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@given(
    TEXTS,
    TEXTS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["a.py", "my file.py", 'sé "x".py']),
)
def test_git_applies_the_diff_and_gets_the_encoded_fix(old, new, encoding, name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(old.encode(encoding))
        source = read_source(path)
        if patch := unified_diff(source, new, name):
            command = ["git", "apply", "--whitespace=nowarn"]
            subprocess.run(command, input=patch, cwd=folder, check=True)
        assert path.read_bytes() == source.encode(new)


@given(TEXTS, TEXTS, st.sampled_from(["", "\ufeff"]))
def test_the_readable_diff_of_a_utf8_file_is_the_patch_itself(old, new, mark):
    source = source_from_text(mark + old)
    assert readable_diff(source, new, "é.py").encode() == unified_diff(source, new, "é.py")


def test_a_utf16_file_still_has_a_diff_to_read(tmp_path):
    path = tmp_path / "a.py"
    path.write_text("x = 1\n", encoding="utf-16")
    assert readable_diff(read_source(path), "x = 2\n", "a.py").endswith("-x = 1\n+x = 2\n")


def test_size_counts_the_larger_side_of_each_hunk_and_no_blank_space():
    assert changed_lines("a\nb\nc\nd\n", "a  \n\nB\nB2\nc\n") == 3
