import pytest

from falsework.bench.judge.repeats import without_layout


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("int f(int a){return a+1;}", "// Adds.\nint f( int a )\n{\n\treturn a + 1; /* one */\n}"),
        ("#include <set>\nint a;", "#include <set>\r\n\r\nint  a ;"),
    ],
)
def test_comments_and_layout_make_no_other_program(one, other):
    assert without_layout(one) == without_layout(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a >> b", "a > > b"),
        ("a - -b", "a --b"),
        ("int a", "inta"),
        ("x = 1 .5", "x = 1.5"),
        ("x = 0xe + 1", "x = 0xe+1"),
        ('L "a"', 'L"a"'),
        ('"a b"', '"a  b"'),
        ("#define A 1\n+ 2", "#define A 1 + 2"),
        ("// joined \\\nreturn 1;", "return 1;"),
        ("// \\u000a return 1;\n", "\n"),
        ("int\xa0a;", "int a;"),
        ("return __LINE__;", "\nreturn __LINE__;"),
        ("#define S(x) #x\nS(a + b)", "#define S(x) #x\nS(a+b)"),
        ('f("a\n);', 'f("a);'),
    ],
)
def test_layout_that_a_compiler_can_see_is_kept(one, other):
    assert without_layout(one) != without_layout(other)
