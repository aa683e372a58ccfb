"""The one place where two versions of a function are run on the same inputs."""

import asyncio

from falsework.core.patch import Patch, Symbol
from falsework.verify.comparison import Callees, Comparison, Policy
from falsework.verify.hunt import Hunt
from falsework.verify.sides import Sides


async def compare(
    workspace: Callees, old: Patch, new: Patch, symbol: Symbol, policy: Policy
) -> Comparison:
    """Run both versions until an input tells them apart, and shrink that input."""
    callee = workspace.callee(symbol)
    inputs = await callee.inputs(policy.suggestions)
    sides, hunt = Sides(callee, old, new, policy, inputs), Hunt(inputs, policy.aim)
    hunting = policy.batches is None
    batches = hunt.batches() if policy.batches is None else iter(policy.batches)
    while (
        not sides.is_settled and (batch := await asyncio.to_thread(next, batches, None)) is not None
    ):
        for pair in await sides.add(batch):
            hunt.note(pair.args, pair.old, pair.new)
        hunt.spent = sides.pace.spent
    if not sides.difference:
        await sides.add_outsized()
    if policy.in_turn and not sides.difference:
        await sides.add_in_turn(policy.in_turn)
    if hunting and policy.large and not sides.difference:
        await sides.add(await asyncio.to_thread(inputs.large), large=True)
    if policy.shrink and sides.difference and not sides.difference.earlier:
        await sides.shrink()
    return sides.comparison()
