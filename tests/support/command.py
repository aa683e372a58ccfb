"""Run the command line as a user does."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "falsework"]


def falsework(*words, cwd, **more):
    return subprocess.run(
        [*COMMAND, *map(str, words)], cwd=cwd, capture_output=True, text=True, check=False, **more
    )


def falsework_json(*words, cwd):
    done = falsework(*words, "--json", cwd=cwd)
    return json.loads(done.stdout), done.returncode
