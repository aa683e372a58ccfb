"""Assertions that say no more than "this input gives this answer", read without running them."""

import ast
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from falsework.core.signature import Signature
from falsework.core.task import Case
from falsework.core.values import Value
from falsework.intake.bind_examples import NODES, coerce, in_order
from falsework.text.limits import check_count

Row = Mapping[str, Value]
_NOT_LITERAL = (ValueError, TypeError, SyntaxError, LookupError, RecursionError)


@dataclass(frozen=True)
class AssertedFunction:
    """The entry point, as a tests file spells it."""

    signature: Signature
    spellings: frozenset[str]
    """Expressions that are the entry point, such as `add` or `Solution().add`."""
    stateless: bool
    """One object of its class is as good as another, so a test may share one."""
    row: Row = field(default_factory=dict)

    def case(self, statement: ast.stmt, name: str) -> Case | None:
        """Return the case that a statement asserts, or None if it does anything else."""
        sides = _equality(statement)
        for call, value in (sides, sides[::-1]) if sides else ():
            if isinstance(call, ast.Call) and ast.unparse(call.func) in self.spellings:
                try:
                    return self._case(call, literal(value, self.row), name)
                except _NOT_LITERAL:
                    return None
        return None

    def with_instance(self, statement: ast.stmt) -> "AssertedFunction | None":
        """Return this subject after `s = Solution()`, or None for any other statement."""
        match statement:
            case ast.Assign([target], ast.Call() as made) if self.stateless:
                method = self.signature.name
                if f"{ast.unparse(made)}.{method}" in self.spellings:
                    return self.also(f"{ast.unparse(target)}.{method}")
        return None

    def also(self, spelling: str) -> "AssertedFunction":
        return replace(self, spellings=self.spellings | {spelling})

    def cases(self, body: Sequence[ast.stmt], file: str) -> list[Case] | None:
        """Return a block's cases, or None if it does anything else."""
        subject, cases = self, []
        for statement in body:
            if case := subject.case(statement, f"{file}:{statement.lineno}"):
                cases.append(case)
            elif aliased := subject.with_instance(statement):
                subject = aliased
            elif not is_inert(statement):
                return None
        return cases

    def _case(self, call: ast.Call, expected: Value, name: str) -> Case:
        parameters = self.signature.parameters
        given: list[tuple[str | None, Value]] = []
        for argument in call.args:
            if isinstance(argument, ast.Starred):
                given += [(None, value) for value in literal(argument.value, self.row)]
            else:
                given.append((None, literal(argument, self.row)))
        if any(parameter.keyword_only for parameter in parameters[: len(given)]):
            raise ValueError("too many positional arguments")
        unbound = {parameter.name for parameter in parameters[len(given) :]}
        for keyword in call.keywords:
            if keyword.arg not in unbound:
                raise ValueError(keyword.arg)
            given.append((keyword.arg, literal(keyword.value, self.row)))
        types = [self.signature.returns, *(parameter.type for parameter in parameters)]
        expected, *args = (
            coerce(value, wanted) if wanted.kind in NODES else value
            for value, wanted in zip((expected, *in_order(given, parameters)), types, strict=False)
        )
        return Case(tuple(args), expected, name, exact=True)


def literal(node: ast.expr, row: Row) -> Value:
    if isinstance(node, ast.Name):
        return row[node.id]
    if any(isinstance(part, ast.Constant) and part.value is ... for part in ast.walk(node)):
        raise ValueError("an ellipsis is not plain data")
    return ast.literal_eval(node)


def is_inert(statement: ast.stmt) -> bool:
    """Return whether a statement can neither fail nor change anything."""
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Assert(ast.Constant(True)):
            return True
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False


def table_rows(decorators: Sequence[ast.expr], tables: Mapping[str, ast.expr]) -> list[Row] | None:
    """Return the rows of literal `parametrize` tables, or None for any other decorator."""
    factors = []
    for decorator in decorators:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [header, table], keywords) if all(
                keyword.arg == "ids" for keyword in keywords
            ):
                try:
                    factors.append(_rows(header, tables.get(ast.unparse(table), table)))
                except _NOT_LITERAL:
                    return None
            case _:
                return None
    check_count(math.prod(map(len, factors)), "A `parametrize` table")
    return [
        {name: value for row in rows for name, value in row.items()}
        for rows in itertools.product(*factors)
    ]


def _rows(header: ast.expr, table: ast.expr) -> list[Row]:
    names = literal(header, {})
    single = isinstance(names, str) and "," not in names
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    return [dict(zip(names, [row] if single else row, strict=True)) for row in literal(table, {})]


def _equality(statement: ast.stmt) -> tuple[ast.expr, ...]:
    """Return the two sides of an asserted equality, if the statement is one.

    `assert f(x)` and `is True` have none, since `==` would judge them differently.
    """
    match statement:
        case ast.Assert(ast.Compare(left, [ast.Eq()], [right])):
            return left, right
        case ast.Assert(ast.Compare(left, [ast.Is()], [ast.Constant(None) as right])):
            return left, right
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("self"), "assertEqual"), [left, right, *_])):
            return left, right
    return ()
