import pytest

from falsework.errors import InputError
from falsework.intake.function_task import read_task
from falsework.languages import Conditions, language_named
from falsework.languages.native.lengths import lengths_of, with_lengths
from tests.support.toolchains import needs

C = language_named("c")

COURSEWORK = """\
#include <stdio.h>
#include <stdlib.h>
#include <stdint.h>
#define MOST 4
typedef struct { char name[8]; unsigned char age; float marks[2]; } Pupil;
typedef struct link { int data; struct link *next; } Link, *List;
int open[2];

inline int square(int n) { return n * n; }
size_t strlen(const char *text) { return square(7); }
uint64_t widest(signed char class) { return class; }
void swap(long *a, long *b) { long kept = *a; *a = *b; *b = kept; }
void append(char line[12], const char *tail) { while (*line) line++; while (*line++ = *tail++); }
int trace(int n, int grid[n][n]) { int sum = 0; while (n--) sum += grid[n][n]; return sum; }
void clear(int grid[][MOST], int rows) { grid[rows - 1][1] = grid[0][MOST - 1]; }
Pupil oldest(Pupil *pupils, int count) { return pupils[count - 1]; }
void birthday(Pupil *pupil) { pupil->age++; }
void push(Link **head, int data) {
    Link *new = malloc(sizeof *new);
    *new = (Link){data, *head};
    *head = new;
}
List delete(List head) { List rest = head->next; free(head); return rest; }
void drop_second(List head) { free(head->next); }
int *upto(int n, int *size) { int *a = calloc(2, sizeof n); a[1] = 1; *size = n; return a; }
int *unmeasured(int n) { return calloc(n, sizeof n); }
int apply(int (*step)(int), int n) { return step(n); }
void main() { printf("%d", square(3)); }
"""
ANN, BOB = ("Ann", 200, [1.5, 2.0]), ("Bob", 9, [0.0, 0.5])


def entry(code, name):
    return next(each for each in C.signatures(code) if each.name == name)


def call(sandbox, name, *args, code=COURSEWORK):
    (outcome,) = C.run(sandbox, code, entry(code, name), [args], Conditions(effects=True))
    return outcome


@needs("c")
@pytest.mark.parametrize(
    ("name", "args", "value", "after"),
    [
        ("strlen", ("abc",), 49, ("abc",)),
        ("widest", (-1,), 2**64 - 1, (-1,)),
        ("swap", (1, 2**40), None, (2**40, 1)),
        ("append", ("ab", "cdef"), None, ("abcdef", "cdef")),
        ("trace", (2, [[1, 2], [3, 4]]), 5, (2, [[1, 2], [3, 4]])),
        ("clear", ([[1, 2], [3, 4]], 2), None, ([[1, 2], [3, 0]], 2)),
        ("oldest", ([BOB, ANN], 2), ANN, ([BOB, ANN], 2)),
        ("birthday", (BOB,), None, (("Bob", 10, [0.0, 0.5]),)),
        ("push", ([2], 1), None, ([1, 2], 1)),
        ("push", ([], 1), None, ([1], 1)),
        ("delete", ([1, 2, 3],), [2, 3], ([],)),
        ("upto", (2,), [0, 1], (2,)),
        ("main", ("",), "9", None),
    ],
)
def test_functions_are_called_with_cs_own_types(sandbox, name, args, value, after):
    outcome = call(sandbox, name, *args)
    assert (outcome.error, outcome.value, outcome.arguments) == ("", value, after)


@needs("c")
@pytest.mark.parametrize(("name", "argument"), [("drop_second", [1, 2]), ("upto", 3)])
def test_an_answer_that_leads_outside_its_memory_is_a_failure(sandbox, name, argument):
    assert "freed or never allocated" in call(sandbox, name, argument).error


@needs("c")
def test_a_string_is_given_no_more_room_than_its_declaration_promises(sandbox):
    outcome = call(sandbox, "append", "ab", "0123456789")
    assert (outcome.ending, outcome.line) == ("raised", 13)


@pytest.mark.parametrize(("name", "part"), [("unmeasured", "its result"), ("apply", "step")])
def test_a_type_that_cannot_be_passed_is_an_error_and_no_bug(sandbox, name, part):
    with pytest.raises(InputError, match=part):
        call(sandbox, name, 1)


@needs("c")
def test_leetcodes_lengths_are_supplied_and_read(sandbox):
    code = """
int** doubled(int** rows, int rowsSize, int* rowsColSize, int* returnSize,
              int** returnColumnSizes) {
    for (int r = 0; r < rowsSize; r++) for (int c = 0; c < rowsColSize[r]; c++) rows[r][c] *= 2;
    *returnSize = rowsSize;
    *returnColumnSizes = memcpy(malloc(99), rowsColSize, rowsSize * sizeof(int));
    return rows;
}"""
    assert [parameter.name for parameter in entry(code, "doubled").parameters] == ["rows"]
    assert call(sandbox, "doubled", [[1], [], [2, 3]], code=code).value == [[2], [], [4, 6]]


@pytest.mark.parametrize(
    ("head", "examples", "drawn", "fitted"),
    [
        ("int a[], int n, int key", [], ([5, 6], 9, 9), ([5, 6], 2, 9)),
        ("int n, int *a", [], (-1, [5]), (1, [5])),
        ("int a[], int b[], int size", [], ([1, 2], [3], 7), ([1, 2], [3], 1)),
        ("int a[], int n, int b[], int m", [], ([1, 2], 0, [3], 7), ([1, 2], 2, [3], 1)),
        ("int **a, int rows, int cols", [], ([[1, 2, 3]], 5, 5), ([[1, 2, 3]], 1, 3)),
        ("int a[], int k", [([1], 1), ([1, 2], 2)], ([4], 8), ([4], 1)),
        ("int a[], int k", [([1, 2], 1)], ([4], 8), ([4], 8)),
        ("int a[], int count", [([1], 5)], ([4], 8), ([4], 8)),
        ("char *s, int n", [], ("ab", 7), ("ab", 7)),
    ],
)
def test_a_drawn_length_is_made_that_of_its_array(head, examples, drawn, fitted):
    function = entry(f"int f({head}) {{ return 0; }}\nint main() {{}}", "f")
    assert with_lengths(drawn, lengths_of(function, examples)) == fitted


def test_an_example_may_leave_out_the_length_and_is_not_meant_for_a_callback():
    code = """int order(const void *a, const void *b) { return 0; }
int nth(int *items, int n, int k) { qsort(items, n, sizeof n, order); return items[k]; }"""
    task = read_task(code, language="c", description="Input: items = [7,8,9], k = 1\nOutput: 8")
    assert [case.args for case in task.tests] == [([7, 8, 9], 3, 1)]


def test_a_design_problem_is_refused_and_not_failed():
    description = 'Input\n["Tally", "add"]\n[[], [2]]\nOutput\n[null, 2]'
    with pytest.raises(InputError, match="cannot do in C"):
        read_task(
            "int tallyAdd(int *it, int n) { return n; }", language="c", description=description
        )
