from textwrap import dedent

import pytest

from falsework.core.signature import Signature
from falsework.languages.protocol import Conditions
from falsework.languages.python.runtime import run

F = Signature("f")


@pytest.fixture
def each(sandbox):
    def each(code, inputs, entry=F, **conditions):
        return list(run(sandbox, dedent(code), entry, inputs, Conditions(**conditions)))

    return each


@pytest.fixture
def once(each):
    def once(code, *args, entry=F, **conditions):
        (outcome,) = each(code, [args], entry, **conditions)
        return outcome

    return once
