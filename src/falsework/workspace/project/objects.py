"""Arguments that are not plain data, as Falsework holds them: described, and never built."""

from dataclasses import dataclass, field

from falsework.core.values import Args, Opaque, Value, show
from falsework.guest import wire
from falsework.guest.project.arguments import BUILT, DEFAULT, SEALED


@dataclass(frozen=True)
class Built:
    """What a constructor makes of these arguments."""

    maker: str
    """As `module:name`."""
    args: Args

    def __repr__(self) -> str:
        return f"{self.maker.partition(':')[2]}({', '.join(show(a, None) for a in self.args)})"


@dataclass(frozen=True)
class Sealed:
    """A pickle, which only the sandbox opens."""

    label: str
    data: bytes = field(repr=False)

    def __repr__(self) -> str:
        return self.label


@dataclass(frozen=True)
class Default:
    """An argument that is left out."""

    def __repr__(self) -> str:
        return "<default>"


def read_call(text: str) -> Args | None:
    try:
        call = _read(wire.loads(bytes.fromhex(text), Opaque))
    except (ValueError, TypeError, RecursionError):
        return None
    return call if isinstance(call, tuple) else None


def write_call(args: Args) -> str:
    return wire.dumps(_written(args)).hex()


def _read(value: Value) -> Value:
    match value:
        case (tag, str(maker), tuple(args)) if tag == BUILT:
            return Built(maker, _read(args))
        case (tag, str(label), bytes(data)) if tag == SEALED:
            return Sealed(label, data)
        case (tag,) if tag == DEFAULT:
            return Default()
        case dict():
            return {_read(key): _read(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return type(value)(map(_read, value))
    return value


def _written(value: Value) -> Value:
    match value:
        case Built(maker, args):
            return BUILT, maker, _written(args)
        case Sealed(label, data):
            return SEALED, label, data
        case Default():
            return (DEFAULT,)
        case dict():
            return {_written(key): _written(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return type(value)(map(_written, value))
    return value
