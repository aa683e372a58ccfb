"""Put the variables of a failure into a few words each."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Mapping
from typing import Any

_FRAMES = 4
_VARIABLES = 14


def texts_of(values: Mapping[str, Any]) -> dict[str, str]:
    """Return the text of each value whose text says something."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = short.maxlong = 160
    short.maxlist = short.maxtuple = short.maxdict = short.maxset = 16
    named = {name: value for name, value in values.items() if name.isidentifier()}
    texts = {n: short.repr(v) for n, v in named.items() if not isinstance(v, os.PathLike)}
    return {name: text[:400] for name, text in texts.items() if not text.startswith("<")}


def at_failure(error: BaseException, work: str) -> list[dict[str, Any]]:
    """Return the local variables of the project's outermost and innermost frames."""
    frames = []
    trace = error.__traceback__
    while trace is not None:
        frame = trace.tb_frame
        if (
            frame.f_code.co_filename.startswith(work + "/")
            and frame.f_locals is not frame.f_globals
        ):
            frames.append(frame)
        trace = trace.tb_next
    return [
        {
            "function": frame.f_code.co_name,
            "values": dict(list(texts_of(dict(frame.f_locals)).items())[-_VARIABLES:]),
        }
        for frame in [*frames[:1], *frames[1:][1 - _FRAMES :]]
    ]
