"""Domains from a few lines of description."""

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Case
from falsework.inputs import Domain
from falsework.intake.constraints import read_constraints

INT, STR = Type("int"), Type("str")
INTS, WORDS = Type("list", (INT,)), Type("list", (STR,))
ROWS = Type("list", (INTS,))
TREE, NARY, ANY = Type("tree"), Type("nary-tree"), Type()


def entry(name="solve", /, **types):
    return Signature(name, parameters=tuple(Parameter(*each) for each in types.items()))


def reading(description, signature, *examples):
    return read_constraints(description, signature, [Case(args, None) for args in examples])


def domain(description, signature, *examples):
    return Domain(signature, reading(description, signature, *examples), examples)


def listed(*lines):
    return "\n".join(["Constraints:", *lines])
