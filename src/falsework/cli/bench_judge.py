"""The `bench judge` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from falsework.cli.progress import Display
from falsework.cli.terminal import console, inert
from falsework.errors import InputError, SandboxError
from falsework.events import Progress, listening

if TYPE_CHECKING:
    from falsework.bench.judge import Tally


def judge(
    dataset: Annotated[str, typer.Argument(help="debugbench or humanevalfix.", metavar="DATASET")],
    predictions: Annotated[
        Path, typer.Option(help="JSON Lines of id, slug, language and code.", metavar="IN.jsonl")
    ],
    out: Annotated[
        Path, typer.Option(help="The same lines, with passed and verdict.", metavar="OUT.jsonl")
    ],
    data: Annotated[
        Path | None, typer.Option(help="The dataset. Default: download it.", metavar="DIR")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the hidden tests.", metavar="N")] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Programs at once. Default: one a core.", metavar="N")
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run code unconfined, with access to your files.")
    ] = False,
) -> None:
    """Judge programs offline, as LeetCode would. A stopped run resumes when it is repeated."""
    from falsework.bench.judge import judge_file

    display = Display()

    def count(so_far: "Tally") -> None:
        display(Progress("Judging", so_far.verdicts.total(), unit="programs"))

    try:
        with display, listening(display):
            tally = judge_file(
                dataset,
                data,
                predictions,
                out,
                seed=seed,
                workers=jobs,
                confined=not no_sandbox,
                progress=count,
            )
    except KeyboardInterrupt:
        console(stderr=True).print("Stopped. Repeat the command to go on from here.")
        raise typer.Exit(130) from None
    console().print(inert(_summary(tally, out)))
    if failed := tally.verdicts["judge-error"]:
        raise SandboxError(f'The judge failed on {failed:,} line(s). See "error" in {out}.')
    if tally.refused:
        raise InputError(f"{tally.refused:,} line(s) of {predictions} were not judged; see above.")


def _summary(tally: "Tally", out: Path) -> str:
    resumed = f" ({tally.resumed:,} in an earlier run)" if tally.resumed else ""
    rows = [f"  {verdict:<14} {count:>7,}" for verdict, count in tally.verdicts.most_common()]
    return "\n".join([f"Judged {tally.verdicts.total():,}{resumed}, written to {out}", *rows])
