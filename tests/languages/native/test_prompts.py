import pytest

from falsework.core.signature import Signature
from falsework.languages import Conditions, language_named
from falsework.languages.native.prompts import without_prompts
from tests.support.toolchains import needs

READ = 'scanf("%d", &n);'


@pytest.mark.parametrize(
    ("body", "output", "answer"),
    [
        (f'printf("Bill: "); {READ} printf("%d", n);', "Bill: 12", "12"),
        (f'puts("How many?"); fflush(stdout); int n; {READ}', "How many?\n3\n", "3\n"),
        (f'for (;;) {{ printf("a[%d] = ", i); {READ} }}', "a[0] = a[11] = 5\n", "5\n"),
        (f'printf("Enter the items\\n"); load(); {READ}', "Enter the items\n1\n", "1\n"),
        ('cout << "Mark " << i + 1 << ": " << flush; cin >> n;', "Mark 1: Mark 2: 7", "7"),
        ('std::cout << "Name?" << std::endl; getline(cin, s);', "Name?\nHi", "Hi"),
        ('System.out.print("Age " + i + "? "); int n = in.nextInt();', "Age 1? 4", "4"),
        ('System.out.println("Word:"); String s = in.readLine();', "Word:\nx\n", "x\n"),
        (f'printf("n = "); {READ} printf("n = %d", n + 1);', "n = n = 5", "n = 5"),
    ],
)
def test_a_prompt_is_no_part_of_the_answer(body, output, answer):
    assert without_prompts(f"int main() {{ {body} }}", output) == answer


@pytest.mark.parametrize(
    ("body", "output"),
    [
        (f'printf("Case #%d: ", t); {READ}', "Case #1: 5"),
        (f'printf("%d ", last); {READ}', "4 5"),
        (f'printf("Sum: %d\\n", sum); {READ}', "Sum: 5\n"),
        (f'{READ} printf("Sum: "); show(sum); {READ}', "Sum: 5"),
        (f'{READ} printf("Sum: "); }} void f() {{ {READ}', "Sum: 5"),
        (f'{READ} puts("Input is invalid");', "Input is invalid\n"),
        (f'{READ} printf("Type %c\\n", kind);', "Type A\n"),
        ('puts("Enter Sandman");', "Enter Sandman\n"),
    ],
)
def test_what_only_resembles_a_prompt_is_kept(body, output):
    assert without_prompts(f"int main() {{ {body} }}", output) == output


PROGRAMS = {
    "c": """#include <stdio.h>
#include <stdlib.h>
int main() { int way, n;
    printf("Which way? "); scanf("%d", &way);
    fscanf(fopen("hay.in", "r"), "%d %d", &way, &n);
    if (way) freopen(way == 1 ? "hay.out" : getenv("OUTPUT_PATH"), "w", stdout);
    printf("%d\\n", 2 * n); }""",
    "java": """import java.io.*; import java.util.*;
class Hay { public static void main(String[] words) throws IOException {
    System.out.print("Which way? "); int way = new Scanner(System.in).nextInt();
    Scanner file = new Scanner(new File("hay.in")); file.nextInt();
    String name = way == 1 ? "hay.out" : System.getenv("OUTPUT_PATH");
    (way == 0 ? System.out : new PrintStream(name)).println(2 * file.nextInt()); } }""",
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in PROGRAMS])
def test_a_program_may_prompt_and_use_named_files_or_output_path(sandbox, name):
    inputs = [("0 4\n",), ("1 5\n",), ("2 6\n",)]
    main = Signature("main", "program")
    outcomes = list(language_named(name).run(sandbox, PROGRAMS[name], main, inputs, Conditions()))
    assert [outcome.value for outcome in outcomes] == ["8\n", "10\n", "12\n"]
    assert outcomes[0].printed == "Which way? 8\n"
