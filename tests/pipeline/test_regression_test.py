import subprocess
import sys

import pytest

from falsework import check
from falsework.config import Settings
from falsework.pipeline.load import load
from falsework.pipeline.regression_test import regression_test, save_test

CASES = {
    "plain": ("def half(n):\n    return n // 2\n", "//", "/", "Input: n = 3\nOutput: 1.5"),
    "doctest": ("def half(n):\n    '>>> half(4)\\n2'\n    return n / 2\n", "/", "//", None),
    "syntax": ("def half(n)\n    return n\n", "(n)", "(n):", None),
    "tree": (
        "class Solution:\n    def flip(self, root: Optional[TreeNode]) -> Optional[TreeNode]:\n"
        "        return root and TreeNode(root.val, root.left, root.left)\n",
        "root.left, r",
        "root.right, r",
        "Input: root = [1,null,2]\nOutput: [1,2]",
    ),
    "in place": (
        "class Solution:\n    def bump(self, head: ListNode) -> None:\n        head.val -= 1\n",
        "-=",
        "+=",
        "Change the list in-place.\nInput: head = [1,5]\nOutput: [2,5]",
    ),
    "any order": (
        "class Solution:\n    def keys(self, s: str) -> List[str]:\n"
        "        return [*Counter(s)][1:]\n",
        "[1:]",
        "",
        'Return them in any order.\nInput: s = "aab"\nOutput: ["b","a"]',
    ),
    "design": (
        "class Box:\n    def __init__(self, n):\n        self.n = n\n"
        "    def get(self):\n        return -self.n\n",
        "-self",
        "self",
        'Input\n["Box", "get"]\n[[4], []]\nOutput\n[null, 4]',
    ),
    "program": ("print(int(input()) + 2)\n", "+", "*", "Sample Input\n5\nSample Output\n10\n"),
}


@pytest.mark.parametrize("kind", CASES)
def test_the_emitted_test_fails_before_the_fix_and_passes_after(tmp_path, kind):
    code, old, new, spec = CASES[kind]
    program, test = tmp_path / "my solution.py", tmp_path / "tests" / "test_found.py"
    program.write_text(code)
    subject = load(program, spec, {}, Settings())
    failure = check(program, spec, model="none").counterexample
    save_test(test, regression_test(test, subject.source, subject.task, failure))

    def pytest_status():
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode

    assert pytest_status() == 1
    program.write_text(code.replace(old, new))
    assert pytest_status() == 0
