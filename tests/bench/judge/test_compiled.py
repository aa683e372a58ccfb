import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from falsework.bench.judge import Judge, examiners, judge_file
from falsework.languages.cpp.toolchain import Toolchain
from falsework.storage import cache_folder
from tests.support.native_bench import (
    IN_TURN,
    RIGHT,
    TALLY,
    WRONG,
    root_value,
    solution,
    write_debugbench,
    write_humanevalfix,
)
from tests.support.toolchains import needs, shared_toolchains  # noqa: F401

pytestmark = [needs("cpp"), needs("java"), pytest.mark.usefixtures("shared_toolchains")]
both = pytest.mark.parametrize("language", ["cpp", "java"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_humanevalfix(write_debugbench(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="module")
def judges(data):
    with Judge("debugbench", "cpp", data) as cpp, Judge("debugbench", "java", data) as java:
        yield {"cpp": cpp, "java": java}


@pytest.fixture
def verdict(judges, data, monkeypatch):
    """The tests that use it share one cache, so each problem's suite is built once."""
    monkeypatch.setenv("FALSEWORK_CACHE_DIR", str(data.parent / "judge-cache"))
    return lambda language, code, slug="spread": judges[language].judge(slug, code).verdict


def cpp(body, head=None):
    return solution("cpp", body, head)


def java(body, head=None):
    return solution("java", body, head)


@both
def test_a_program_gets_the_verdict_that_leetcode_would_give(verdict, language):
    expected = {
        RIGHT: "accepted",
        WRONG: "wrong-answer",
        "return nums[100];": "runtime-error",
        "return 1 + spread(nums) * spread(nums);": "runtime-error",
        "return 0": "compile-error",
        "if (nums[0] > 0) return 8;": "compile-error",
        "while (nums[0] > 0) {}\nreturn 0;": "time-limit",
    }
    assert {body: verdict(language, solution(language, body)) for body in expected} == expected


@both
def test_a_program_must_suit_the_problems_declarations(judges, verdict, language):
    right = solution(language, RIGHT)
    listed = right.replace("vector<", "list<").replace("int[]", "List<Integer>")
    unsuited = [right.replace("spread", "range"), right.replace("public", "private"), listed]
    unsuited += ["", f"```\n{right}```\n", right.replace("Solution", "Answer")]
    assert {verdict(language, code) for code in unsuited} == {"compile-error"}
    assert judges[language].judge("spread", solution(language, "return x;")).error[:5] == "line "


def test_cpp_is_built_as_leetcode_builds_it(verdict):
    expected = {
        cpp(RIGHT) + "int main() {}\n": "compile-error",
        "struct ListNode { int val; };\n" + cpp(RIGHT): "compile-error",
        cpp(RIGHT, "template <class T> long spread(const T& nums)"): "accepted",
        cpp(f"vector<int> room;\nroom.reserve(2);\nroom[1] = 0;\n{RIGHT}"): "accepted",
        cpp(f"int unused = nums[nums.size()];\n{RIGHT}"): "accepted",
        cpp("return INT_MAX + nums[0];"): "runtime-error",
        cpp("return 1e30 * nums[0];"): "runtime-error",
    }
    assert {code: verdict("cpp", code) for code in expected} == expected


@pytest.mark.skipif(not shutil.which("clang++"), reason="only clang++ makes that library")
def test_cpp_programs_share_a_library_of_the_usual_templates(verdict, shared_toolchains):  # noqa: F811
    assert verdict("cpp", cpp(RIGHT)) == "accepted"
    assert list(shared_toolchains.glob("cpp-*/headers-*/linking.json"))


def test_java_is_built_as_leetcode_builds_it(verdict):
    expected = {
        java(f"assert false;\nnew Pair<>(1, 2).getKey();\n{RIGHT}"): "accepted",
        "class Pair { int a; }\n" + java(f"new Pair().a++;\n{RIGHT}"): "accepted",
        "import javafx.util.Pair;\n" + java(RIGHT): "compile-error",
        "public class Other {}\npublic " + java(RIGHT): "compile-error",
        java(RIGHT, "long spread(int[] nums)"): "compile-error",
        java(f"if (++calls > 3) return 0;\n{RIGHT}", "static int calls; int spread(int[] nums)"): (
            "wrong-answer"
        ),
    }
    assert {code: verdict("java", code) for code in expected} == expected


def test_java_may_define_a_node_class_again_but_not_inside_its_own(verdict):
    node, right = "class TreeNode { int val; TreeNode left, right; }\n", root_value("java")
    assert verdict("java", node + right, "top") == "accepted"
    assert verdict("java", right.replace("public", node + "public"), "top") == "compile-error"


@both
def test_a_design_class_needs_the_stated_methods_and_not_the_solutions_helpers(verdict, language):
    assert verdict(language, TALLY[language].replace("bump", "grow"), "tally") == "accepted"
    assert verdict(language, TALLY[language].replace("add", "plus"), "tally") == "compile-error"


def test_threads_that_do_not_wait_are_caught(verdict):
    assert verdict("java", IN_TURN, "print-in-order") == "accepted"
    hasty = IN_TURN.replace("third.acquire();", "")
    assert verdict("java", hasty, "print-in-order") == "wrong-answer"


def test_java_is_judged_by_a_solution_that_is_really_python(verdict):
    assert verdict("java", java(RIGHT), "misfiled") == "accepted"
    assert verdict("java", java(WRONG), "misfiled") == "wrong-answer"


def test_one_program_is_compiled_once_whatever_its_layout(data, monkeypatch):
    compiled, compile_ = [], Toolchain.compile
    right = cpp(f"{RIGHT} 0;")
    with Judge("debugbench", "cpp", data) as judge, ThreadPoolExecutor(3) as pool:
        judge.examiner("spread")
        monkeypatch.setattr(Toolchain, "compile", lambda *a: compiled.append(a) or compile_(*a))
        codes = [right, right, f"// Again.\n{right.replace(' = ', '=')}"]
        assert all(each.passed for each in pool.map(judge.judge, ["spread"] * 3, codes))
        assert len(compiled) == 1
        errors = [judge.judge("spread", "\n" * n + cpp("return x;")).error for n in (0, 0, 2)]
    assert [error[:7] for error in errors] == ["line 4:", "line 4:", "line 6:"]
    assert len(compiled) == 3
    assert len(list((cache_folder() / "suites").glob("*.suite"))) == 1


def test_a_stopped_run_in_two_languages_resumes(data, tmp_path, monkeypatch):
    predictions, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    rows = [
        {"id": 0, "slug": "spread", "language": "java", "code": java(WRONG)},
        {"id": 1, "slug": "spread", "language": "cpp", "code": cpp(RIGHT)},
    ]
    predictions.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        judge_file("debugbench", data, predictions, out, workers=1, progress=stop)
    examined, examine = [], examiners.ByInputs.examine
    monkeypatch.setattr(
        examiners.ByInputs, "examine", lambda it, code: examined.append(code) or examine(it, code)
    )
    assert judge_file("debugbench", data, predictions, out).resumed == 1
    assert examined == [cpp(RIGHT)]
    assert [json.loads(line)["passed"] for line in out.read_text().splitlines()] == [False, True]


@both
def test_a_datasets_own_main_judges_a_function_and_must_run_to_its_end(data, language):
    leave = "exit(0); return 0;" if language == "cpp" else "System.exit(0); return 0;"
    expected = {
        "return x + x + x;": "accepted",
        "return x * x;": "wrong-answer",
        "return y;": "compile-error",
        leave: "runtime-error",
    }
    shape = "%s" if language == "cpp" else "class Solution { %s }"
    with Judge("humanevalfix", language, data) as judge:
        given = {b: judge.judge("triple", shape % f"int triple(int x) {{ {b} }}") for b in expected}
    assert {body: judgement.verdict for body, judgement in given.items()} == expected


def test_boosts_any_needs_no_boost(data):
    code = "#include <boost/any.hpp>\n"
    code += "int triple(int x) { boost::any it = x; return 3 * boost::any_cast<int>(it); }\n"
    with Judge("humanevalfix", "cpp", data) as judge:
        assert judge.judge("triple", code + "int main() { return 1; }\n").passed
