"""What every language must do. subjects/ holds one program, written in each."""

import socket
from pathlib import Path

import pytest

from falsework.core.signature import Signature
from falsework.languages import LANGUAGES, Conditions
from falsework.sandbox import MB
from tests.support.toolchains import needs

COUNTERS = {
    "python": """
class Tally:
    def __init__(self, start: list[int]): self.items = start
    def add(self, item: int) -> None: self.items.append(item)
    def all(self) -> list[int]: return self.items
""",
    "cpp": """
class Tally {
    vector<int>& items;
public:
    Tally(vector<int>& start) : items{start} {}
    void add(int item) { items.push_back(item); }
    vector<int>& all() { return items; }
};
""",
    "java": """
class Tally {
    private final List<Integer> items;
    public Tally(List<Integer> start) { items = start; }
    public void add(int item) { items.add(item); }
    public List<Integer> all() { return items; }
}
""",
}
PROGRAMS = {
    "python": """import sys
a, b = map(int, open(sys.argv[1]).read().split() if sys.argv[1:] else input().split())
while a < 0: print("flood" * 20000)
if a == 0: sys.exit(3)
print(a // b)
""",
    "cpp": """#include <cstdio>
int main(int count, char** words) { int a, b;
    fscanf(count > 1 ? fopen(words[1], "r") : stdin, "%d %d", &a, &b);
    while (a < 0) printf("%100000s", "flood"); if (a == 0) return 3;
    printf("%d\\n", a / b);
}
""",
    "java": """package contest.round; import java.util.Scanner; public class Anything {
public static void main(String[] words) throws Exception {
    var in = new Scanner(words.length > 0 ? new java.io.FileInputStream(words[0]) : System.in);
    int a = in.nextInt(), b = in.nextInt();
    if (a > 0) System.out.println(a / b);
    while (a < 0) System.out.println("flood".repeat(20000));
    if (a == 0) System.exit(3);
} }
""",
}
PROGRAMS["c"] = PROGRAMS["cpp"].replace("cstdio", "stdio.h")
MAIN = Signature("main", "program")


class Subject:
    def __init__(self, language, sandbox):
        self.language, self.sandbox, self.name = language, sandbox, language.name
        path = Path(__file__).parent / "subjects" / f"subject{language.suffixes[0]}.txt"
        self.code = path.read_text()
        self.failing_line = self.code[: self.code.index("FAILS")].count("\n") + 1

    def entry(self, name, code=None):
        return next(s for s in self.language.signatures(code or self.code) if s.name == name)

    def run(self, name, *inputs, code=None, **conditions):
        entry = MAIN if name == "main" else self.entry(name, code)
        arguments = self.sandbox, code or self.code, entry, inputs, Conditions(**conditions)
        return list(self.language.run(*arguments))

    def values(self, name, *inputs, **options):
        outcomes = self.run(name, *inputs, **options)
        assert [outcome.error for outcome in outcomes] == [""] * len(inputs)
        return [outcome.value for outcome in outcomes]


@pytest.fixture(params=[pytest.param(name, marks=needs(name)) for name in LANGUAGES])
def subject(request, sandbox):
    return Subject(LANGUAGES[request.param], sandbox)


def test_results_come_in_order_and_prints_do_not_disturb_them(subject):
    inputs = ([1, 2], 2), ([], 5), ([-1], 2**62), (list(range(50_000)), 1)
    assert subject.values("total", *inputs) == [6, 0, -(2**62), 1_249_975_000]


def test_text_crosses_unchanged(subject):
    word = 'a"\\n\\\n\t\x00é😀'
    word = word.replace("\0", "") if subject.name == "c" else word  # it would end the string
    grid = [["a", '"'], []]
    assert subject.values("mirror", (grid, word, 0.5), ([], "", 1e-9)) == [
        ['a"', "", word, "big"],
        ["", "small"],
    ]


def test_lists_and_trees_use_leetcodes_notation(subject):
    assert subject.values("flip", ([1, 2, 3, None, 4],), ([],)) == [[1, 3, 2, None, None, 4], []]
    long = list(range(20_000))
    assert subject.values("rest", (long,), ([1],)) == [long[1:], []]


def test_arguments_are_reported_as_the_call_left_them(subject):
    (outcome,) = subject.run("bump", ([1, 5],), arguments=True)
    assert (outcome.value, outcome.arguments) == (None, ([2, 5],))


@pytest.mark.parametrize(
    "subject", [pytest.param(x, marks=needs(x)) for x in COUNTERS], indirect=True
)
def test_a_design_class_reports_each_result_as_it_was_then(subject):
    calls = ["Tally", "all", "add", "all"], [[[1]], [], [2], []]
    assert subject.values("Tally", calls, code=COUNTERS[subject.name]) == [
        [None, [1], None, [1, 2]]
    ]


def test_a_failure_names_its_line_and_later_inputs_still_run(subject):
    failed, fine = subject.run("pick", ([1], 1), ([7], 0))
    assert (failed.ending, failed.line, fine.value) == ("raised", subject.failing_line, 7)
    assert ("outside" if subject.name == "c" else "index") in failed.error.lower()


def test_deep_recursion_works_and_endless_recursion_fails(subject):
    deep, endless = subject.run("depth", (100_000,), (-1,), cpu=20)
    assert deep.value == 100_000
    assert endless.ending in ("raised", "memory-limit")


def test_a_compile_error_points_at_the_users_line(subject):
    broken = subject.code.replace("return numbers", "return return numbers")
    assert subject.language.compile(subject.sandbox, subject.code) is None
    assert subject.language.compile(subject.sandbox, broken).line == subject.failing_line
    (outcome,) = subject.run("pick", ([1], 0), code=broken)
    assert (outcome.ending, outcome.line) == ("compile-error", subject.failing_line)


def test_a_missing_entry_point_is_a_failure_that_names_it(subject):
    entry = Signature("absent", owner="Solution")
    (outcome,) = subject.language.run(subject.sandbox, subject.code, entry, [()], Conditions())
    assert not outcome.returned
    assert "absent" in outcome.error


def test_variants_are_run_one_by_one(subject):
    codes = [subject.code, subject.code.replace("return numbers", "return return numbers")]
    arguments = subject.sandbox, codes, subject.entry("pick"), ([4], 0), Conditions()
    assert [o.ending for o in subject.language.run_many(*arguments)] == [
        "returned",
        "compile-error",
    ]


def test_a_whole_program_reads_stdin_and_its_output_is_the_value(subject):
    inputs = ("7 2\n",), ("", ("in.txt",), {"in.txt": "9 3"}), ("1 0",), ("0 1",)
    piped, filed, failed, refused = subject.run("main", *inputs, code=PROGRAMS[subject.name])
    assert (piped.value, filed.value) == ("3\n", "3\n")
    assert (failed.ending, failed.line) == ("raised", 5)
    assert not refused.returned
    assert "exit status 3" in refused.error


def test_endless_output_is_ended(subject):
    (outcome,) = subject.run("main", ("-1 1",), code=PROGRAMS[subject.name], cpu=10)
    assert outcome.ending == "output-limit"


@pytest.mark.parametrize(
    ("what", "ending"),
    [
        ("loop", "time-limit"),
        ("sleep", "time-limit"),
        ("memory", "memory-limit"),
        ("child", "raised"),
    ],
)
def test_limits_hold_for_each_input_alone(subject, what, ending):
    cpu = 10 if what == "memory" else 0.3
    held, after = subject.run("attempt", (what, ""), ("", ""), cpu=cpu, memory=256 * MB)
    assert (held.ending, after.value) == (ending, "done")


def test_leaving_with_status_zero_is_no_answer(subject):
    left, after = subject.run("attempt", ("exit", ""), ("", ""))
    assert (left.ending, after.value) == ("crashed", "done")


def test_a_canary_file_can_be_neither_read_nor_written(subject, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("secret")
    outcomes = subject.run("attempt", ("read", str(canary)), ("write", str(canary)))
    assert [outcome.ending for outcome in outcomes] == ["raised", "raised"]
    assert canary.read_text() == "secret"
    own = ("write", "own"), ("read", "own")
    assert subject.values("attempt", *own, keep_state=True) == ["done", "changed"]


def test_a_loopback_listener_cannot_be_reached(subject):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        (outcome,) = subject.run("attempt", ("connect", str(listener.getsockname()[1])))
        assert outcome.ending == "raised"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_environment_is_not_inherited(subject, monkeypatch):
    monkeypatch.setenv("CANARY", "secret")
    names = ("environment", "CANARY"), ("environment", "PYTEST_VERSION"), ("environment", "HOME")
    canary, pytests, home = subject.values("attempt", *names)
    assert (canary, pytests) == ("", "")
    assert home not in ("", str(Path.home()))


def test_reading_agrees_on_signatures_definitions_and_tokens(subject):
    language, code = subject.language, subject.code
    entry = subject.entry("total")
    assert [(p.name, p.type.kind) for p in entry.parameters] == [
        ("numbers", "list"),
        ("scale", "int"),
    ]
    assert entry.owner == (None if subject.name == "c" else "Solution")
    assert subject.entry("flip").returns.kind == "tree"
    (pick,) = (d for d in language.definitions(code) if d.name == "pick")
    assert pick.first_line < subject.failing_line <= pick.last_line
    texts = [[t.text for t in language.tokens(c)] for c in (code, code.replace("FAILS", "other"))]
    assert texts[0] == texts[1]
    assert language.diagnose(code) is None
    assert language.diagnose(code.replace("return numbers", "return (numbers")) is not None


def test_splicing_a_mended_file_gives_that_file(subject):
    mended = subject.code.replace("n == 0", "n <= 0").replace("0.25", "0.5")
    assert subject.language.splice(subject.code, mended, subject.entry("depth")) == mended
