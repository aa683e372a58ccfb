"""Propose small changes of meaning, of the kinds that people get wrong."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise, zip_longest

from falsework.core.behaviour import Behaviour
from falsework.core.task import Test
from falsework.quickfix.edit import Edit, contrast
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.logic import flow, mixups, operators, quantities, references, symptoms

__all__ = ["logic_edits"]

_OF_EXPRESSIONS = (
    operators.other_operator,
    operators.fewer_operands,
    operators.other_order,
    operators.negation,
    quantities.other_number,
    quantities.other_literal,
    quantities.off_by_one,
    quantities.other_slice,
    quantities.missing_factor,
    references.other_variable,
    references.other_expression,
    references.variable_for_number,
    references.other_function,
    references.missing_link,
    references.other_arguments,
    references.needless_call,
    references.missing_call,
)
_OF_STATEMENTS = (
    operators.other_assignment,
    flow.needless_statement,
    flow.other_keyword,
    flow.lost_result,
    flow.other_order,
    flow.other_block,
    flow.missing_count,
    operators.missing_extreme,
    mixups.opposite_answers,
    mixups.exchanged_returns,
    mixups.exchanged_targets,
    mixups.exchanged_variables,
    mixups.misplaced_initialisation,
    mixups.changed_while_iterated,
)
_MOST_NODES = 1500
_COMMON = 0.6
_AGAIN = 0.1


def logic_edits(
    source: ParsedProgram, suspicion: Callable[[ast.stmt], float], test: Test, failure: Behaviour
) -> list[Edit]:
    """Return every edit, weighted by how common its slip is and how suspect its statement."""
    scores = {node: suspicion(node) for node in source.nodes if isinstance(node, ast.stmt)}
    suspects = [(node, score) for node in source.nodes if (score := scores[source.statement(node)])]
    if len(suspects) > _MOST_NODES:
        suspects = sorted(suspects, key=lambda suspect: -suspect[1])[:_MOST_NODES]
    found: list[Edit] = []
    common: list[Edit] = []
    for node, score in suspects:
        if isinstance(node, ast.stmt):
            edits = [edit for kind in _OF_STATEMENTS for edit in kind(source, node)]
        else:
            edits = [edit for kind in _OF_EXPRESSIONS for edit in kind(source, node)]
        edits += symptoms.for_failure(source, node, test, failure)
        weighted = [edit._replace(weight=edit.weight * score) for edit in edits]
        found += weighted
        common += [w for w, edit in zip(weighted, edits, strict=True) if edit.weight >= _COMMON]
    disabled = [*flow.disabled_code(source), *flow.quoted_code(source)]
    return [*found, *_repeated(source, common), *disabled]


def _repeated(source: ParsedProgram, edits: list[Edit]) -> Iterator[Edit]:
    """Yield edits that make one change in two or three places, as slips are often copied."""
    alike: defaultdict[tuple[str, str], list[Edit]] = defaultdict(list)
    for edit in (edit for edit in edits if len(edit.changes) == 1):
        start, end, new = edit.changes[0]
        old = source.code[start:end]
        shared = next((i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
        alike[old[shared:], new[shared:]].append(edit)
    for group in alike.values():
        changes = sorted(edit.changes[0] for edit in group)
        if 2 <= len(group) <= 3 and all(a[1] < b[0] for a, b in pairwise(changes)):
            start, end, new = group[0].changes[0]
            others = " and ".join(dict.fromkeys(str(edit.line) for edit in group[1:]))
            fault = f"{contrast(source.code[start:end], new)} (likewise in line {others})"
            weight = _AGAIN * min(edit.weight for edit in group)
            yield Edit(tuple(changes), group[0].line, weight, fault)
