"""How a command ends on an error."""

import sys
from typing import NoReturn

from rich.text import Text

from falsework.cli.terminal import console, inert
from falsework.errors import FalseworkError


def complain(message: str) -> None:
    console(stderr=True).print(Text.assemble(("Error: ", "bold red"), inert(message)))


def fail(error: FalseworkError) -> NoReturn:
    complain(str(error))
    sys.exit(error.exit_code)
