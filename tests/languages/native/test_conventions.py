"""From a description's examples to joined-up arguments, and back."""

import pytest

from falsework.intake.function_task import read_task
from falsework.languages import Conditions, language_named
from tests.support.toolchains import needs

JAVA = """
class Solution extends GuessGame {
    public ListNode loop(ListNode head) {
        Set<ListNode> seen = new HashSet<>();
        while (head != null && seen.add(head)) head = head.next;
        return head;
    }
    public ListNode meet(ListNode a, ListNode b) {
        for (; a != null; a = a.next)
            for (ListNode c = b; c != null; c = c.next) if (a == c) return a;
        return null;
    }
    public TreeNode below(TreeNode root, TreeNode node) { return node.left; }
    public int find(int n) { while (guess(n) != 0) n--; return n; }
    public int weigh(List<Employee> staff) {
        return staff.get(1).importance + staff.get(0).subordinates.get(0);
    }
    public Node copy(Node node) {
        Node a = new Node(1), b = new Node(2);
        a.neighbors.add(b); b.neighbors.add(a);
        return node.neighbors.isEmpty() ? node : a;
    }
}"""
CPP = """
class Solution {
public:
    bool loops(ListNode* head) {
        for (int n = 0; head && n < 99; n++) head = head->next;
        return head;
    }
    int first(int n) { while (isBadVersion(n - 1)) n--; return n; }
    Node* join(Node* root) { root->left->next = root->right; return root; }
};"""


def outcomes(sandbox, language, code, function, description):
    task = read_task(code, language=language, description=description, function=function)
    assert task.tests
    assert not task.warnings
    inputs = [case.args for case in task.tests]
    run = language_named(language).run(sandbox, code, task.spec.signature, inputs, Conditions())
    return [o.error or o.value for o in run], [case.expected for case in task.tests]


def case(language, function, *examples):
    text = "\n".join(f"Input: {given}\nOutput: {wanted}\n" for given, wanted in examples)
    return pytest.param(language, function, text, marks=needs(language), id=function)


@pytest.mark.parametrize(
    ("language", "function", "description"),
    [
        case(
            "java",
            "loop",
            ("head = [7,8,9], pos = 2", "tail connects to node index 2"),
            ("head = [7], pos = -1", "no cycle"),
        ),
        case(
            "java",
            "meet",
            ("at = 6, a = [5,6], b = [3,4,6], skipA = 1, skipB = 2", "Intersected at '6'"),
            ("at = 0, a = [5], b = [5], skipA = 1, skipB = 1", "No intersection"),
        ),
        case("java", "below", ("root = [1,null,2,3], node = 2", "3")),
        case("java", "find", ("n = 30, pick = 11", "11")),
        case("java", "weigh", ("staff = [[4,1,[9]],[9,20,[]]]", "29")),
        case("java", "copy", ("edges = [[2],[1]]", "[[2],[1]]")),
        case(
            "cpp", "loops", ("head = [7,8], pos = 0", "true"), ("head = [7,8], pos = -1", "false")
        ),
        case("cpp", "first", ("n = 30, bad = 11", "11")),
        case("cpp", "join", ("root = [7,8,9]", "[7,#,8,9,#]")),
    ],
)
def test_an_example_may_describe_its_arguments(sandbox, language, function, description):
    code = JAVA if language == "java" else CPP
    actual, expected = outcomes(sandbox, language, code, function, description)
    assert actual == expected


@needs("java")
def test_the_input_graph_is_no_copy_of_itself(sandbox):
    (actual,), _ = outcomes(sandbox, "java", JAVA, "copy", "Input: edges = [[]]\nOutput: [[]]")
    assert "no copy" in actual


def test_a_surplus_value_that_nothing_explains_is_still_refused():
    code = "class Solution { public int f(int n) { return n; } }"
    task = read_task(code, language="java", description="Input: n = 1, k = 2\nOutput: 1")
    assert not task.tests
    assert task.warnings
