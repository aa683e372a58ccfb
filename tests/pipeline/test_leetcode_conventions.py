import pytest

from falsework import check

CASES = {
    "a cycle's position": (
        "loops(self, head: Optional[ListNode]) -> bool",
        "return any((head := head and head.next) and i > 50 for i in range(60))",
        "Input: head = [5,6,7], pos = 1\nOutput: true\nInput: head = [5], pos = -1\nOutput: false",
    ),
    "a node by its value": (
        "under(self, root: 'TreeNode', p: 'TreeNode') -> 'TreeNode'",
        "return p.left",
        "Input: root = [4,8,9,2], p = 8\nOutput: 2",
    ),
    "a secret behind an API": (
        "find(self, n: int) -> int",
        "return [guess(i) for i in range(n + 1)].index(0)",
        "Input: n = 9, pick = 4\nOutput: 4",
    ),
    "a quad tree": (
        "grow(self, n: int) -> 'Node'",
        "return Node(0, False, *(Node(i < n, True) for i in range(4)))",
        "Input: n = 1\nOutput: [[0,1],[1,1],[1,0],[1,0],[1,0]]",
    ),
    "None for an empty list": (
        "rows(self, n: int) -> List[int]",
        "return None",
        "Input: n = 0\nOutput: []",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_right_code_passes_and_wrong_code_fails(kind):
    header, body, examples = CASES[kind]
    right = f"class Solution:\n    def {header}:\n        {body}\n"
    assert check(right, examples, model="none").evidence == "tested"
    wrong = right.replace("return ", "return 77 or ")
    assert check(wrong, examples, model="none").status == "bug-found"
