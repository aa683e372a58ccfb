"""The `bench` group of commands."""

import typer

from falsework.cli import bench_judge, bench_report, bench_run

bench = typer.Typer(no_args_is_help=True, help="Judge programs and run experiments offline.")
bench.command()(bench_judge.judge)
bench.command()(bench_run.run)
bench.command()(bench_run.rejudge)
bench.command()(bench_report.report)
