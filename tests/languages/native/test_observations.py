"""What is seen of a call besides its result. One program in each language serves every test."""

import pytest

from falsework.languages import Conditions, language_named
from falsework.languages.native import observations
from tests.support.toolchains import needs

# The lines of `grade` have the same numbers in each.
IN_C = """\
#include <stdio.h>
#include <stdlib.h>
#define TWICE(n) n++; n++
#define times(n) for (int i = 0; i < n; i++)
int grade(int n) {
    if (n < 0)
        abort();
    else if (n > 9)
        return n
            / 2;
    switch (n) {
        case 1: n = 7;
            break;
    }
    return n;
}
int log_it(int items[], const char* name) {
    printf("é%d", items[0]++);
    if (*name) fputs("saved", fopen(name, "w"));
    return 0;
}
int count(void) { static int calls; return ++calls; }
int macros(int n) { if (n) TWICE(n); times(3) n += 10; return n; }
"""
IN_JAVA = """\
import java.nio.file.*;
class Marks {
static int calls;
static java.io.PrintStream out = System.out;
static int grade(int n) {
    if (n < 0)
        throw new Error();
    else if (n > 9)
        return n
            / 2;
    switch (n) {
        case 1: n = 7;
            break;
    }
    return n;
}
static int log_it(int[] items, String name) throws Exception {
    out.print("é" + items[0]++);
    if (!name.isEmpty()) Files.writeString(Path.of(name), "saved");
    return 0;
}
static int count() { return ++calls; }
Marks(int n) { this(); outer: for (;;) { for (;;) if (n > 0) break outer; else continue outer; } }
Marks() { Runnable idle = () -> { do calls++; while (calls < 0); }; }
public static void main(String[] words) {
    if (words.length > 0) System.exit(0);
    System.out.print(grade(1));
}}
"""
IN_C += "int main(int count, char** words) { exit(!grade(count)); }\n"
SOURCES = {"c": IN_C, "cpp": IN_C, "java": IN_JAVA}


@pytest.fixture(params=[pytest.param(name, marks=needs(name)) for name in SOURCES])
def language(request):
    return language_named(request.param)


@pytest.fixture
def run(language, sandbox):
    def of(name, *inputs, **conditions):
        code = SOURCES[language.name]
        entry = next(each for each in language.signatures(code) if each.name == name)
        return list(
            language.run(sandbox, code, entry, inputs, Conditions(cover=True, **conditions))
        )

    return of


def test_each_call_reports_its_own_lines_even_if_it_crashes(run, language):
    outcomes = run("grade", (20,), (1,), (-1,), (2,))
    assert [outcome.value for outcome in outcomes] == [10, 7, None, 2]
    ran = [sorted(outcome.lines) for outcome in outcomes]
    assert ran == [[6, 8, 9, 10], [6, 8, 11, 12, 13, 15], [6, 7], [6, 8, 11, 15]]
    runnable = language.runnable_lines(SOURCES[language.name])
    assert runnable & set(range(17)) == {line for lines in ran for line in lines}


def test_a_whole_program_reports_its_lines(run):
    (outcome,) = run("main", ("",))
    assert outcome.lines & set(range(17)) == {6, 8, 11, 12, 13, 15}


def test_effects_are_the_arguments_the_prints_and_the_files_of_each_call(run):
    saved, silent = run("log_it", ([1], "a.txt"), ([5], ""), effects=True)
    assert (saved.arguments, saved.printed) == (([2], "a.txt"), "é1")
    assert (silent.arguments, silent.printed) == (([6], ""), "é5")
    assert (saved.files, silent.files) == ((("a.txt", "saved"),), ())


def test_effects_are_reported_only_when_asked_for(run):
    (outcome,) = run("log_it", ([1], "a.txt"))
    assert (outcome.arguments, outcome.printed, outcome.files) == (None, "", ())


def test_state_lasts_between_calls_only_when_asked_to(run):
    assert [outcome.value for outcome in run("count", (), ())] == [1, 1]
    assert [outcome.value for outcome in run("count", (), (), keep_state=True)] == [1, 2]


@pytest.mark.parametrize("language", [pytest.param("c", marks=needs("c"))], indirect=True)
def test_probes_leave_the_meaning_of_macros_as_it_was(run):
    (outcome,) = run("macros", (0,))
    assert (outcome.value, outcome.lines) == (31, {23})


@needs("c")
def test_a_program_that_probes_would_break_runs_without_them(sandbox):
    language = language_named("c")
    code = "int f(int n) {\n#pragma GCC unroll 2\n  while (n < 5) n++;\n  return n; }"
    (outcome,) = language.run(sandbox, code, language.signatures(code)[0], [(1,)], Conditions())
    assert outcome.value == 5


@needs("java")
def test_probes_keep_the_value_of_a_switch_expression(sandbox):
    language = language_named("java")
    code = "int f(int n) {\n return switch (n) {\n case 1 -> 5;\n default -> 6;\n }; }"
    entry = language.signatures(code)[0]
    (outcome,) = language.run(sandbox, code, entry, [(1,)], Conditions(cover=True))
    assert outcome.value == 5
    assert outcome.lines == {2, 3}


def test_links_that_a_job_left_are_neither_read_nor_followed_to_remove(tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "job"
    outside.mkdir()
    folder.mkdir()
    (outside / "canary").write_text("secret")
    (folder / "folder").symlink_to(outside)
    for name in ("file", observations.PRINTED):
        (folder / name).symlink_to(outside / "canary")
    assert observations.read_files(folder) == {"file": b""}
    assert observations.printed_text(folder) == ""
    observations.remove_files(folder)
    assert [path.name for path in folder.iterdir()] == [observations.PRINTED]
    assert (outside / "canary").read_text() == "secret"
