"""Find and repair bugs in many packages, each made by undoing one released change to a function.

    python benchmarks/undone_fixes.py --index URL --work DIR [--only development|held-out]

`--index` is a package index with the JSON form of the simple API. Each bug is repaired from the
first test that it fails, in the package's source release. The model is scripted with the released
function, so this measures everything but the model. A second run goes on where the first stopped.
"""

import argparse
import asyncio
import json
import shutil
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from real_bugs import rank_of, scripted_repair
from undoing import Bug, bugs_between, releases

from falsework.errors import FalseworkError
from falsework.sandbox import Sandbox
from falsework.storage import write_atomically
from falsework.workspace.project import Target

PACKAGES = {
    "development": """
        cachetools==5.5.2 click==8.1.8 funcy==2.0 inflection==0.5.1 isodate==0.7.2 jmespath==1.0.1
        marshmallow==3.26.1 parse==1.20.2 pathspec==0.12.1 python-slugify==8.0.4 schema==0.7.7
        sqlparse==0.5.3 tabulate==0.9.0 tinydb==4.8.2 w3lib==2.3.1 xmltodict==0.14.2
    """,
    "held-out": """
        cerberus==1.3.7 configargparse==1.7 dpath==2.2.0 idna==3.10 itsdangerous==2.2.0
        markdown==3.7 mistune==3.1.3 nameparser==1.1.3 pyflakes==3.2.0 python-dotenv==1.0.1
        schedule==1.2.2 semver==3.0.4 tomlkit==0.13.2 toolz==1.0.0 validators==0.34.0
        voluptuous==0.15.2
    """,
}
COLUMNS = ["Packages", "Bugs", "Ranked first", "Among the first three"]
COLUMNS += ["Fixed by the released function", "Fixed by a quick repair"]
RELEASES = 7
BUGS_A_PACKAGE = 5


def bugs_of(pin: str, index: str, work: Path) -> list[Bug]:
    saved = work / "bugs" / f"{pin}.json"
    if not saved.exists():
        package, newest = pin.split("==")
        sources = releases(index, package, newest, RELEASES, work / "releases")
        with Sandbox() as sandbox:
            pairs = reversed(list(pairwise(sources)))
            found = (bug for pair in pairs for bug in bugs_between(*pair, sandbox))
            bugs = [asdict(bug) for bug in islice(found, BUGS_A_PACKAGE)]
        write_atomically(saved, json.dumps(bugs).encode())
    return [Bug(**bug) for bug in json.loads(saved.read_bytes())]


def planted(bug: Bug, work: Path) -> Target:
    project = work / "projects" / bug.release
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(work / "releases" / bug.release, project)
    (project / bug.function.partition("::")[0]).write_text(bug.buggy, "utf-8")
    return Target(project, bug.test, python=Path(sys.executable))


async def measure(bug: Bug, work: Path) -> dict[str, Any]:
    try:
        result = await scripted_repair(planted(bug, work), f"\n{textwrap.dedent(bug.correct)}\n")
    except FalseworkError as error:
        return {"rank": None, "status": "refused", "origin": None, "summary": str(error)}
    return result.to_dict() | {"rank": rank_of(bug.function, result), "code": None, "steps": None}


def outcomes(group: str, index: str, work: Path) -> Iterator[dict[str, Any]]:
    for pin in PACKAGES[group].split():
        for number, bug in enumerate(bugs_of(pin, index, work)):
            saved = work / "results" / f"{pin}-{number}.json"
            if not saved.exists():
                write_atomically(saved, json.dumps(asyncio.run(measure(bug, work))).encode())
            outcome = json.loads(saved.read_bytes())
            told = (outcome[key] for key in ("rank", "status", "origin"))
            print(bug.release, bug.function, *told, file=sys.stderr, flush=True)
            yield outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", choices=PACKAGES)
    given = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n" + "|---" * len(COLUMNS) + "|")
    for group in [given.only] if given.only else PACKAGES:
        found = list(outcomes(group, given.index, given.work.resolve()))
        ranks = [outcome["rank"] for outcome in found if outcome["rank"]]
        origins = [outcome["origin"] for outcome in found if outcome["status"] == "fixed"]
        quick = origins.count("quick")
        early = sum(rank <= 3 for rank in ranks)
        counts = (len(found), ranks.count(1), early, len(origins) - quick, quick)
        print(f"| {group} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    main()
