import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.intake.function_task import read_task
from falsework.languages import language_named

CPP, JAVA = language_named("cpp"), language_named("java")
CODE = """\
class Solution {
    int memo = 0;
public:
    // Sums the rows.
    long long sum(vector<vector<int>>& rows, string name) {
        if (name == "}") { return helper(1); }
        return 0;
    }
    bool other(TreeNode *root) {
        return root;
    }
private:
    int helper(int n) { return n; }
};
"""


def shapes(language, code):
    found = language.signatures(code)
    return [
        (s.qualified, [p.type.kind for p in s.parameters]) for s in found if s.kind == "function"
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("memo = 0;", "memo = 0"),
        ("public:", "public"),
        ("public:", "public;"),
        ("string name)", "string name"),
        ("helper(1)", "helper(1"),
        ("helper(1); }", "helper(1);"),
        ("return 0;\n    }", "return 0;"),
        ("string name) {", "string name)"),
        ("class Solution {", "class Solution"),
        ('"}"', '"x'),
        ("// Sums", "# Sums"),
        ("// Sums", "/* Sums"),
        ("};", ""),
        ("return 0;\n    }\n    bool", "return 0;\n        bool"),
    ],
)
def test_signatures_are_found_in_code_that_does_not_compile(old, new):
    wanted = [("Solution.sum", ["list", "str"]), ("Solution.other", ["tree"])]
    assert shapes(CPP, CODE.replace(old, new, 1)) == wanted


def test_integers_have_their_width_through_aliases_and_macros():
    code = (
        "#define ll long long\nusing Row = vector<short>;\nll f(const Row &a, unsigned b, char) {}"
    )
    (entry,) = CPP.signatures(code)
    a, b, unnamed = (parameter.type for parameter in entry.parameters)
    assert (entry.returns.bits, a.items[0].bits, b.bits, unnamed.kind) == (64, 16, 32, "char")


def test_java_headers_may_have_annotations_generics_and_arrays_after_names():
    code = """class A {
        @SuppressWarnings("x")
        public static <T> Map<String, List<Long>> f(final int a[], char[]... b) throws E { }
        public static void main(String[] words) { }
    }"""
    entry, main = JAVA.signatures(code)
    assert (entry.returns.kind, entry.returns.items[1].items[0].bits) == ("dict", 64)
    assert [(p.name, p.type.items[0].kind) for p in entry.parameters] == [
        ("a", "int"),
        ("b", "list"),
    ]
    assert main.kind == "program"


def test_a_stub_holds_no_body():
    entry = CPP.signatures(CODE)[0]
    head = "long long sum(vector<vector<int>>& rows, string name);"
    assert entry.stub == f"class Solution {{\npublic:\n    {head}\n}};"


def test_the_examples_choose_among_overloads():
    code = "class Solution { int f(int n) { return 1; } int f(int n, int k) { return 2; } }"
    for arguments, count in (("n = 1", 1), ("n = 1, k = 2", 2)):
        task = read_task(code, language="java", description=f"Input: {arguments}\nOutput: 1")
        assert (len(task.spec.signature.parameters), task.warnings) == (count, ())


def test_definitions_have_lines_comments_and_mentions():
    found = {definition.name: definition for definition in CPP.definitions(CODE)}
    entry = found["sum"]
    assert (entry.first_line, entry.last_line, entry.docstring) == (5, 8, "Sums the rows.")
    assert "helper" in entry.mentions


def test_tokens_mark_the_programs_own_names_and_keep_shifts_whole():
    tokens = CPP.tokens("int f(string size) { /* c */ return size.size() >> max(1, 2); }")
    assert [token.text for token in tokens if token.renamable] == ["f", "size", "size"]
    assert ">>" in [token.text for token in tokens]


def test_errors_are_placed_but_macros_are_not_taken_for_errors():
    assert JAVA.diagnose("class A {\n  int f() {\n    return 1\n  }\n}").line == 3
    assert CPP.diagnose('int f() {\n  return g("x);\n}').line == 2
    assert (
        CPP.diagnose("#define rep(i) for (;;)\nint f() { rep(i) rep(j) if (1) return 1; }") is None
    )


@given(st.integers(0, len(CODE)), st.integers(0, 30), st.text('{}()<>;:"#/*=,\n a', max_size=5))
def test_no_damage_makes_reading_or_splicing_raise(start, length, junk):
    code = CODE[:start] + junk + CODE[start + length :]
    for language in (CPP, JAVA):
        language.signatures(code), language.definitions(code), language.tokens(code)
        assert language.splice(code, code, None) == code
        assert "sum" in language.splice(code, CODE, None)
        language.splice(CODE, code[start:], None)


def test_tree_sitter_is_not_imported_until_it_is_needed():
    check = "import sys, falsework.languages; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_method_that_a_misplaced_comment_swallowed_is_found():
    code = "class Solution {\n    /* public int f(int[] a) {\n        return 0;\n    } */\n}"
    assert shapes(JAVA, code) == [("Solution.f", ["list"])]
