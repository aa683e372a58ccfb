"""How a command ends on an error."""

import errno
import os
import sys
import traceback
from typing import NoReturn

from falsework.cli.terminal import say
from falsework.errors import FalseworkError, InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def complain(message: str) -> None:
    say(("Error: ", "bold red"), message, stderr=True)


def explained(error: Exception) -> FalseworkError:
    """Any error as one of ours. Python would exit with 1, which here means that a bug was found."""
    if isinstance(error, FalseworkError):
        return error
    if isinstance(error, OSError):
        what = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
        if error.errno in _NO_ROOM:
            return FalseworkError(f"{what} Free some space, and run again.")
        return InputError(what)
    say("".join(traceback.format_exception(error)).rstrip(), stderr=True)
    return FalseworkError(
        f"Falsework itself failed with {type(error).__name__}. Please report the traceback."
    )


def fail(error: Exception) -> NoReturn:
    failure = explained(error)
    complain(str(failure))
    try:
        print(end="", flush=True)
    except OSError:  # Python would try the lost output again as it exits, and change the status
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(failure.exit_code)
