import pytest

from falsework.core.signature import Type
from falsework.inputs import with_inferred_types
from falsework.languages import language_named


def spelled(type_: Type) -> str:
    return type_.kind + (f"[{', '.join(map(spelled, type_.items))}]" if type_.items else "")


def inferred(code, *examples, reference=""):
    (signature,) = (s for s in language_named("python").signatures(code) if s.name == "f")
    typed = with_inferred_types(signature, examples, [code, reference])
    return "; ".join(spelled(parameter.type) for parameter in typed.parameters)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("def f(a, b): return a.split()[b - 1]", "str; int"),
        ("def f(a): return [w for w in a if len(w) > 2]", "list[str]"),
        ("def f(a): return sum(c in 'aeiou' for c in a)", "str"),
        ("def f(a): return [p.title() for p, q in a if q > 17]", "list[tuple[str, int]]"),
        ("def f(a): return [k for k, v in a.items() if v > 0.5]", "dict[str, float]"),
        ("def f(a): return sum(a[i][i] * 2 for i in range(len(a)))", "list[list[int]]"),
        ("def g(t): return t.strip()\ndef f(a): return g(a)", "str"),
        ("def f(a):\n    a = str(a + 1)\n    return a.zfill(3)", "int"),
        ("def f(words, flag=False, sep=','): pass", "list[str]; bool; str"),
        ("def f(a: list, b: float): return ''.join(a) * (b % 2)", "list[str]; float"),
    ],
)
def test_types_come_from_use_names_and_defaults(code, wanted):
    assert inferred(code) == wanted


def test_the_reference_speaks_by_position_and_examples_overrule_it():
    reference = "def f(xs: list[float]): return max(xs)"
    assert inferred("def f(a): pass", reference=reference) == "list[float]"
    assert inferred("def f(a): pass", (["x"],), reference=reference) == "list[str]"


def test_one_example_fixes_the_length_of_a_record_but_not_of_a_sequence():
    assert inferred("def f(a): return a[0] + a[2]", ((1, 2, 3),)) == "tuple[int, int, int]"
    assert inferred("def f(a): return sum(a)", ((1, 2, 3),)) == "tuple[int]"
