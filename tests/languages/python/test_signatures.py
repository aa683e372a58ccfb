import pytest

from falsework.core.signature import literal_default
from falsework.languages.python.signatures import signatures

HEADER = "def merge(self, rows: List[List[int]], limit: int) -> List[int]:"


def shape(kind):
    return kind.kind + (f"[{','.join(map(shape, kind.items))}]" if kind.items else "")


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("List[int]", "list[int]"),
        ("list[list[str]]", "list[list[str]]"),
        ("Optional[TreeNode]", "tree"),
        ("'ListNode'", "linked-list"),
        ("int | None", "optional[int]"),
        ("typing.Dict[str, float]", "dict[str,float]"),
        ("tuple[int, bool]", "tuple[int,bool]"),
        ("Widget", "any"),
    ],
)
def test_annotations_become_types(annotation, expected):
    (found,) = signatures(f"def f(x: {annotation}): pass")
    assert shape(found.parameters[0].type) == expected
    assert found.parameters[0].type.spelled == annotation


def test_a_node_is_known_by_its_fields():
    (found,) = signatures("def f(root: 'Node'):\n    return root.children\n")
    assert found.parameters[0].type.kind == "nary-tree"


def test_types_are_read_from_docstring_fields():
    code = 'def f(xs):\n    """\n    :type xs: List[str]\n    :rtype: bool\n    """\n'
    (found,) = signatures(code)
    assert (shape(found.parameters[0].type), shape(found.returns)) == ("list[str]", "bool")


@pytest.mark.parametrize(
    "header",
    [
        HEADER[:-1],
        HEADER.replace(") ->", " ->"),
        HEADER.replace("]],", "],"),
        HEADER.replace("int]:", "int:"),
        HEADER.replace("merge(", "merge "),
        HEADER.replace("def", "function"),
    ],
)
def test_a_damaged_header_reads_as_the_sound_one(header):
    template = "class Solution:\n    {}\n        return secret(rows)\n"
    assert signatures(template.format(header)) == signatures(template.format(HEADER))


def test_a_stub_holds_no_body_or_comment():
    (found,) = signatures("def f(a,  # secret\n      b=2, *, c): return secret\n")
    assert found.stub == "def f(a, b=2, *, c):"


def test_parameters_have_their_kinds_and_literal_defaults():
    (found,) = signatures("def f(a, /, b=(2, None), *rest, c, d=len(x), **more): pass")
    assert [(p.name, p.required, p.keyword_only, literal_default(p)) for p in found.parameters] == [
        ("a", True, False, ()),
        ("b", False, False, ((2, None),)),
        ("c", True, True, ()),
        ("d", False, True, ()),
    ]


def test_a_class_is_also_a_design_class():
    code = (
        "class Ring:\n  def __init__(self, size: int): pass\n"
        "  def push(self, x): pass\n  def _wrap(self): pass\n"
    )
    design = signatures(code)[-1]
    assert (design.kind, design.parameters[0].name) == ("design", "size")
    assert [method.name for method in design.methods] == ["push"]
