"""Scripts that are a little simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

from falsework.changes.scripts import Call, Script, Step, source_of
from falsework.core.values import Value

_MOST_PLACES = 12
_SHORTEST, _SAMPLED = 12, 28


def simpler_scripts(script: Script) -> list[Script]:
    """Return scripts with a step less or a simpler argument, the shortest first."""
    steps = script.steps
    variants = [steps[:at] + steps[at + 1 :] for at in range(len(steps)) if len(steps) > 1]
    variants += [(steps[0], steps[-1])] if len(steps) > 3 else []
    for at, step in enumerate(steps):
        simpler = (Step(step.variable, value) for value in _simpler(step.value))
        variants += [(*steps[:at], other, *steps[at + 1 :]) for other in simpler]
    scripts = {other.code: other for other in map(script.varied, variants)}
    shorter = [other for other in scripts.values() if size(other) < size(script)]
    shorter.sort(key=size)
    # The shortest seldom still show the difference, so a sample of the others comes early too.
    shortest, rest = shorter[:_SHORTEST], shorter[_SHORTEST:]
    return shortest + rest[:: 1 + len(rest) // _SAMPLED]


def size(script: Script) -> tuple[int, str]:
    text = "".join(source_of(step.value) for step in script.steps)
    return len(text), text


def _simpler(value: Value) -> Iterator[Value]:
    match value:
        case bool():
            return
        case int():
            yield from (0, 1, 2, value // 10, value // 2, value - (1 if value > 0 else -1))
            yield from [-1] if value < 0 else []
        case float():
            yield from (0.0, 1.0, round(value, 0), round(value, 1), round(value, 3))
        case str() | bytes():
            yield from _shorter(value)
        case list() | tuple():
            yield from _shorter(value)
            for at, item in enumerate(value[:_MOST_PLACES]):
                for other in _simpler(item):
                    yield type(value)([*value[:at], other, *value[at + 1 :]])
        case set():
            yield from map(set, _shorter(sorted(value, key=source_of)))
        case dict():
            yield from map(dict, _shorter(list(value.items())))
            for key in list(value)[:_MOST_PLACES]:
                yield from (value | {key: other} for other in _simpler(value[key]))
        case Call():
            yield from _simpler_calls(value)


def _simpler_calls(call: Call) -> Iterator[Call]:
    for kwargs in _simpler(dict(call.kwargs)):
        yield replace(call, kwargs=kwargs)
    for at, argument in enumerate(call.args):
        yield from [replace(call, args=call.args[:at] + call.args[at + 1 :])] if at > 1 else []
        for other in _simpler(argument):
            yield replace(call, args=(*call.args[:at], other, *call.args[at + 1 :]))


def _shorter(sequence: Value) -> Iterator[Value]:
    """Yield the sequence without its halves, its quarters, and so on down to single items."""
    width = len(sequence)
    while width and len(sequence) // width <= 2 * _MOST_PLACES:
        for start in range(0, len(sequence), width):
            yield sequence[:start] + sequence[start + width :]
        width //= 2
