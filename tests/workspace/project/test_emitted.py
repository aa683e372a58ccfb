import subprocess
import sys

from falsework.workspace.project.emitted_test import copied_test, running_test
from tests.support.projects import function_in, write

TESTS = """import unittest
UNUSED = 1
def setUpModule(): pass
class TestIt(unittest.TestCase):
    def test_other(self): pass
    limit = 3
    def test_it(self): self.assertEqual(self.limit, 3)
"""


def test_a_copied_test_keeps_what_it_needs_and_drops_its_siblings(tmp_path):
    text = copied_test(function_in(tmp_path, TESTS, "TestIt.test_it"), "m.py::TestIt::test_it")
    assert all(part in text for part in ("import unittest", "setUpModule", "limit = 3", "test_it"))
    assert "test_other" not in text and "UNUSED" not in text


def test_an_inherited_test_is_not_copied(tmp_path):
    test = function_in(tmp_path, TESTS, "TestIt.test_it")
    assert copied_test(test, "m.py::TestHeir::test_it") is None


def test_a_command_s_test_fails_when_the_command_does(tmp_path):
    files = {
        "here.py": "",
        "tests/test_good.py": running_test("python here.py", "here.py"),
        "tests/test_bad.py": running_test("exit 3", "here.py"),
    }
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=write(tmp_path, files), capture_output=True, check=False)
    assert b"FAILED tests/test_bad.py" in done.stdout and b"1 failed, 1 passed" in done.stdout
