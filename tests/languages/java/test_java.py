import pytest

from falsework.errors import SandboxError
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from tests.support.toolchains import needs

pytestmark = needs("java")
JAVA = language_named("java")

STATEFUL = """
class Solution {
    static int calls;
    public int count() { return ++calls; }
    public String mark(String value) { return String.valueOf(System.setProperty("mark", value)); }
    public long threads(boolean start) {
        if (start) new Thread(() -> { for (;;) LockSupport.park(); }, "stray").start();
        return Thread.getAllStackTraces().keySet().stream()
            .filter(t -> t.getName().equals("stray")).count();
    }
}
"""


def values(sandbox, code, name, *inputs):
    entry = next(s for s in JAVA.signatures(code) if s.name == name)
    outcomes = JAVA.run(sandbox, code, entry, inputs, Conditions())
    return [outcome.error or outcome.value for outcome in outcomes]


def test_each_run_finds_static_fields_fresh(sandbox):
    assert [values(sandbox, STATEFUL, "count", (), ()) for _ in range(2)] == [[1, 2], [1, 2]]


def test_a_jvm_stays_warm_for_one_program_and_never_serves_another(sandbox):
    values(sandbox, STATEFUL, "mark", ("first",))
    assert values(sandbox, f"{STATEFUL}// another", "mark", ("second",)) == ["null"]
    assert values(sandbox, STATEFUL, "mark", ("third",)) == ["first"]


def test_a_thread_that_is_left_running_ends_with_its_run(sandbox):
    assert values(sandbox, STATEFUL, "threads", (True,)) == [1]
    assert values(sandbox, STATEFUL, "threads", (False,)) == [0]


def test_a_packaged_public_class_of_any_name_with_its_own_types(sandbox):
    code = """package school.week2;
import java.util.*;
import javafx.util.Pair;
public class Homework {
    static class Link { int data; Link next; Link(int data) { this.data = data; } }
    static class Span { int from, to; }
    static Map<Character, Set<Long>> group(Link head, Span span, String... names) {
        return Map.of(names[1].charAt(0), Set.of((long) head.next.data, (long) span.to));
    }
    static Pair<String, int[]> swap(Pair<int[], String> given) {
        return new Pair<>(given.getValue(), given.getKey());
    }
    public static void main(String[] words) { System.exit(1); }
}"""
    assert values(sandbox, code, "group", ([1, 2], (3, 4), ["a", "b"])) == [{"b": {2, 4}}]
    assert values(sandbox, code, "swap", (([1], "a"),)) == [("a", [1])]


def test_methods_without_a_class_run_and_their_errors_keep_their_place(sandbox):
    code = 'int twice(int n) { String s = "😀"; return new Pair<>(n, s).getKey() * 2; }'
    assert values(sandbox, code, "twice", (4,)) == [8]
    error = JAVA.compile(sandbox, code.replace("* 2", "* two"))
    assert (error.line, error.column) == (1, code.index("2") + 1)
    assert error.message == "cannot find symbol: variable two"


def test_an_ordinary_file_gets_no_imports_that_it_did_not_ask_for(sandbox):
    code = "class Main {\n  public static void main(String[] a) {\n    new Scanner(System.in); } }"
    assert JAVA.compile(sandbox, code).line == 3


def test_compiling_runs_none_of_the_code_and_reads_no_sources_from_disk(tmp_path, monkeypatch):
    canary = tmp_path / "canary"
    (tmp_path / "Outside.java").write_text("class Outside {}")
    monkeypatch.setenv("CLASSPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    code = f'class Solution {{ static boolean made = new File("{canary}").mkdir(); }}'
    with Sandbox() as sandbox:
        assert JAVA.compile(sandbox, code) is None
        assert "Outside" in JAVA.compile(sandbox, "class Solution { Outside it; }").message
    assert not canary.exists()


def test_the_compiler_outlives_a_program_that_overwhelms_it(sandbox):
    nested = "class Solution { int n = " + "(" * 20_000 + "1" + ")" * 20_000 + "; }"
    assert "gave up" in JAVA.compile(sandbox, nested).message
    assert JAVA.compile(sandbox, "class Solution { int after; }") is None


def test_a_missing_jdk_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Sandbox() as sandbox, pytest.raises(SandboxError, match="apt install default-jdk"):
        JAVA.compile(sandbox, STATEFUL)
