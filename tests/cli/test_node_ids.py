import pytest

from falsework.cli import _with_node_ids


@pytest.mark.parametrize(
    ("typed", "parsed"),
    [
        ("--pytest --json", "--pytest= --json"),
        ("--pytest a.py::x b.py::y tests", "--pytest a.py::x --pytest b.py::y --pytest tests"),
        ("--pytest a.py::x t/test_b.py src/b.py", "--pytest a.py::x --pytest t/test_b.py src/b.py"),
        ("--pytest a.py::x --function b.py::f", "--pytest a.py::x --function b.py::f"),
    ],
)
def test_node_ids_follow_one_flag_and_a_source_file_is_none(typed, parsed):
    assert _with_node_ids(typed.split()) == parsed.split()
