from falsework.languages import language_named

CPP, JAVA = language_named("cpp"), language_named("java")
ORIGINAL = """\
// my notes
import java.util.List;

class Solution {
\tint step  =  1; // odd spacing

\t/** Doc. */
\tpublic int f(int n) {
\t\treturn g(n) - step;
\t}

\tint g(int n) { return n; }
}
"""
ENTRY = JAVA.signatures(ORIGINAL)[0]
FIXED = ORIGINAL.replace("- step", "+ step")
METHOD = "public int f(int n) {\n\treturn g(n) + step;\n}"


def test_one_method_replaces_its_namesake_and_nothing_else():
    assert JAVA.splice(ORIGINAL, METHOD, ENTRY) == FIXED


def test_a_method_under_another_name_is_given_the_entry_points():
    assert JAVA.splice(ORIGINAL, METHOD.replace(" f(", " fixed("), ENTRY) == FIXED


def test_what_an_abridged_class_leaves_out_is_kept():
    proposal = f"class Solution {{\n{METHOD}\nint g(int n) {{ /* unchanged */ }}\n// ...\n}}"
    assert JAVA.splice(ORIGINAL, proposal, ENTRY) == FIXED


def test_another_class_name_and_a_demonstration_are_dropped():
    proposal = f"public class Main {{\n{METHOD}\npublic static void main(String[] a) {{}}\n}}"
    assert JAVA.splice(ORIGINAL, proposal, ENTRY) == FIXED


def test_new_imports_and_helpers_are_added_in_their_places():
    proposal = f"import java.util.Map;\nimport java.util.List;\n{METHOD}\nint h() {{ return 0; }}"
    wanted = FIXED.replace("List;\n", "List;\nimport java.util.Map;\n")
    wanted = wanted.replace("\t}\n\n", "\t}\n\n\tint h() { return 0; }\n\n")
    assert JAVA.splice(ORIGINAL, proposal, ENTRY) == wanted


def test_a_reply_without_code_changes_nothing():
    assert JAVA.splice(ORIGINAL, "// nothing to do", ENTRY) == ORIGINAL
    assert JAVA.splice(ORIGINAL, "return 1;", ENTRY) == ORIGINAL


def test_a_method_mends_a_file_that_has_lost_a_brace():
    broken = ORIGINAL.replace("step;\n\t}", "step;")
    assert JAVA.splice(broken, METHOD, ENTRY) == FIXED


def test_a_whole_class_keeps_the_rest_of_the_file_and_brings_no_node_type():
    ours = "class Solution {\npublic:\n    int f(ListNode* a) { return 0; }\n};"
    theirs = ours.replace("return 0;", "\n        return a->val;\n   ")
    original = f"// head\n{ours}\nint main() {{}}\n"
    proposal = f"struct ListNode {{ int val; }};\n{theirs}\n"
    assert CPP.splice(original, proposal, CPP.signatures(original)[0]) == original.replace(
        ours, theirs
    )


def test_a_new_function_comes_before_its_caller():
    original = "int f() { return 0; }\n"
    proposal = "int f() { return g(); }\nint g() { return 1; }\n"
    assert (
        CPP.splice(original, proposal, None) == "int g() { return 1; }\n\nint f() { return g(); }\n"
    )


def test_of_overloads_the_one_with_the_same_parameters_is_replaced():
    original = "int f(int a) { return 0; }\nint f(int a, int b) { return 0; }\nint z;\n"
    spliced = CPP.splice(original, "int f(int a, int b) { return b; }", None)
    assert spliced == original.replace("b) { return 0", "b) { return b")


def test_what_cannot_compile_goes_when_the_class_is_restated_without_it():
    junk = "\n\tvoid log() { missing(1); }\n\tprint(step);\n}\n"
    spare = "\n\tint spare() { return g(1); }"
    original = ORIGINAL.removesuffix("\n}\n") + spare + junk
    assert JAVA.splice(original, FIXED, ENTRY) == FIXED.removesuffix("\n}\n") + spare + "\n}\n"
