import shutil

import pytest

from falsework.core.signature import Signature
from falsework.core.task import Script
from falsework.errors import InputError, SandboxError
from falsework.languages import Conditions, language_named
from falsework.languages.cpp import runtime, toolchain
from falsework.languages.cpp.unit import CppUnit
from falsework.sandbox import Sandbox
from tests.support.toolchains import needs

pytestmark = needs("cpp")
CPP = language_named("cpp")

FAULTY = """\
int faulty(int what, int n) {
    int local[2] = {};
    if (what == 0) return n + 1;
    if (what == 1) return (new int[2])[n];
    if (what == 2) { int* freed = new int; delete freed; return *freed; }
    if (what == 3) return stack<int>().top();
    if (what == 4) return stoi("x");
    if (what == 5) return local[n];
}
"""
TYPES = """\
#include <bits/stdc++.h>
#define int long long
using namespace std;
typedef pair<int, int> pii;
struct Link { string data; Link* next; Link(string d) : data(d), next(nullptr) {} };
struct Point { double x, y; };
namespace geometry {
Point middle(Point a, const Point& b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }
}
map<string, pii> tag(set<int> keys, Link* names) {
    return {{names->next->data, {*keys.begin(), 1LL << 40}}};
}
tuple<char, vector<bool>, optional<int>> mixed(vector<bool> flags, int extra = 3) {
    return {'c', flags, extra};
}
void twice(int items[], int count) { while (count--) items[count] *= 2; }
signed main() { return 1; }
"""


def run(sandbox, code, name, *inputs, **conditions):
    entry = next(s for s in CPP.signatures(code) if s.name == name)
    return list(CPP.run(sandbox, code, entry, inputs, Conditions(**conditions)))


def test_undefined_behaviour_is_raised_with_its_cause_and_line(sandbox):
    inputs = (0, 2**31 - 1), (1, 2), (2, 0), (3, 0), (4, 0), (5, 2), (6, 0)
    causes = "overflow", "outside", "freed", "empty", "invalid_argument", "out of bounds", "the end"
    outcomes = run(sandbox, FAULTY, "faulty", *inputs)
    assert [(o.ending, o.line) for o in outcomes[:-1]] == [("raised", n) for n in range(3, 9)]
    assert [c for c, o in zip(causes, outcomes, strict=True) if c not in o.error] == []


def test_an_input_that_does_not_fit_is_named_and_not_cut_down(sandbox):
    wide, text, fine = run(sandbox, FAULTY, "faulty", (0, 2**40), (0, "1"), (0, 1))
    assert "smaller integer" in wide.error
    assert "does not suit" in text.error
    assert fine.value == 2


def test_a_file_may_bring_its_own_main_macros_aliases_and_classes(sandbox):
    def value(name, *args):
        (outcome,) = run(sandbox, TYPES, name, args)
        assert outcome.error == ""
        return outcome.arguments or outcome.value

    assert value("middle", (0, 1), (1, 2.0)) == (0.5, 1.5)
    assert value("tag", {5, 4}, ["a", "b"]) == {"b": (4, 2**40)}
    assert value("mixed", [True, False]) == ("c", [True, False], 3)
    assert value("twice", [1, 2], 2) == ([2, 4], 2)


def test_a_function_that_no_driver_can_call_does_not_stop_the_others(sandbox):
    code = """#include <cstdio>
struct Fixed { const int size; Fixed() = delete; };
int odd(Fixed* it) { return it->size; }
int plain(int n) { return n + 1; }
int main() {}"""
    assert CPP.compile(sandbox, code) is None
    assert run(sandbox, code, "plain", (1,))[0].value == 2


def test_an_ordinary_file_gets_no_includes_that_it_did_not_ask_for(sandbox):
    code = "#include <cstdio>\nint main() {\n    std::vector<int> items;\n}\n"
    assert CPP.compile(sandbox, code).line == 3


def test_a_file_outside_cannot_be_included_or_assembled_in(sandbox, tmp_path):
    canary = tmp_path / "canary.h"
    canary.write_text("int secret;\n")
    for text in (f'#include "{canary}"', f'asm(".incbin \\"{canary}\\"");'):
        assert CPP.compile(sandbox, f"#include <cstdio>\n{text}\nint main() {{}}\n") is not None
    included = CPP.compile(sandbox, f'#include <cstdio>\n#include "{canary}"\nint main() {{}}\n')
    assert included.line == 2
    assert "denied" in included.message


def test_a_compilation_that_fills_memory_is_ended(sandbox, monkeypatch):
    CPP.compile(sandbox, "#include <cstdio>\nint main() {}\n")
    monkeypatch.setattr(toolchain, "LIMITS", toolchain.Limits(memory=200 << 20))
    macros = "".join(f"#define A{n + 1} A{n} A{n} A{n} A{n}\n" for n in range(30))
    code = f"#include <cstdio>\n#define A0 1,\n{macros}int a[] = {{A30}};\nint main() {{}}\n"
    assert "memory" in CPP.compile(sandbox, code).message


def test_a_program_cannot_change_the_toolchain_or_itself(sandbox, shared_toolchains):
    code = """#include <cstdio>
int main(int count, char** words) {
    while (count--) printf("%d", fopen(words[count], "a") != 0);
}"""
    assert CPP.compile(sandbox, code) is None
    targets = tuple(map(str, shared_toolchains.glob("cpp-*/harness.o")))[:1]
    (outcome,) = CPP.run(
        sandbox, code, Signature("main", "program"), [("", targets, {})], Conditions()
    )
    assert outcome.value == "00"


def test_a_program_is_compiled_once_for_compile_and_every_run(sandbox, monkeypatch):
    assert CPP.compile(sandbox, FAULTY) is None
    monkeypatch.setattr(toolchain.Toolchain, "compile", None)
    assert [run(sandbox, FAULTY, "faulty", (0, n))[0].value for n in (1, 2)] == [2, 3]


def test_code_that_only_the_checks_make_slow_is_not_too_slow(sandbox):
    code = """#include <cstdio>
int same(int x) { return x; }
int main() { int sum = 0;
    for (int i = 0; i < 2000000000; i++) sum = same(i); printf("%d", sum); }"""
    (outcome,) = run(sandbox, code, "main", ("",), cpu=0.5)
    assert outcome.value == "1999999999"


def test_the_time_of_a_slow_call_is_that_of_an_optimised_build(sandbox, monkeypatch):
    code = """#include <cstdio>
int main() { long sum = 0; for (int i = 0; i < 20000000; i++) sum += 2; printf("%ld", sum); }"""
    (checked,) = run(sandbox, code, "main", ("",))
    monkeypatch.setattr(runtime, "_SLOW", 0.0)
    (retimed,) = run(sandbox, code, "main", ("",))
    assert retimed.value == "40000000"
    assert retimed.cpu < checked.cpu / 2


def test_an_open_brace_is_reported_in_the_program(sandbox):
    code = "#include <cstdio>\nint main() {\n    if (1) {\n}\n"
    assert CPP.compile(sandbox, code).line == 4


def test_a_missing_compiler_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Sandbox() as sandbox, pytest.raises(SandboxError, match="apt install g"):
        CPP.compile(sandbox, FAULTY)


def test_a_script_is_refused_with_what_to_use_instead(sandbox):
    with pytest.raises(InputError, match="JSON Lines"):
        CPP.run_script(sandbox, FAULTY, Signature("faulty"), Script("pass"), Conditions())


@pytest.mark.skipif(not shutil.which("clang++"), reason="no clang++")
def test_a_precompiled_header_that_was_moved_is_made_again(sandbox, tmp_path, monkeypatch):
    def compiles(root):
        recipe = toolchain.BuildRecipe(("clang++",), (), (), harness=False)
        with sandbox.scratch() as scratch:
            tools = toolchain.find(sandbox, root, recipe)
            return tools.compile(sandbox, scratch, CppUnit(("cstdio",), "int main() {}")).ok

    monkeypatch.setattr(toolchain, "_JUST_BUILT", -1)
    assert compiles(tmp_path / "old")
    assert compiles((tmp_path / "old").rename(tmp_path / "new"))
