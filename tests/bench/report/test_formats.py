import csv
import io
import json
import re

import pytest
import typer
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from falsework.bench.report import lay_out, read_studies
from falsework.cli import terminal
from falsework.cli.bench_report import report
from falsework.core.usage import Usage
from falsework.errors import InputError
from tests.support.stored_runs import job, store

FORMATS = ("terminal", "markdown", "csv", "latex", "json")
AWKWARD = r"=a|b <i>*c*</i> [red]d[/red] \e{f} & 5% $_#^~ `g` www.h.example"


def run(*arguments, columns=200):
    app = typer.Typer()
    app.command()(report)
    terminal._console.cache_clear()  # a console reads its width once
    env = {"COLUMNS": str(columns)}
    return CliRunner().invoke(app, list(map(str, arguments)), env=env, catch_exceptions=False)


def table(folders, title):
    sections = lay_out(read_studies(folders))
    return next((t for s in sections for t in s.tables if t.title.startswith(title)), None)


def rows(found):
    return {row[0]: row[1:] for group in found.groups if not group.quoted for row in group.rows}


def test_table_1_averages_models_beside_the_papers_figures(tmp_path):
    records = [job(0), job(1), job(0, model="n", seconds=6.0), job(1, False, model="n")]
    found = table([store(tmp_path, [*records, job(0, strategy="cot")])], "Table 1")
    assert found.columns[1:5] == ("m", "n", "Avg.", "AvgPTime (s)")
    assert rows(found)["sr"] == ("100.00", "50.00", "75.00", "3.00", "82.84", "5.36")
    assert rows(found)["cot*"][:4] == ("100.00", "–", "–", "–")


def test_strategies_that_execute_stand_with_sr_exec_and_get_no_figure_of_the_papers(tmp_path):
    names = ("sr-exec", "ldb", "sr", "base")
    found = table([store(tmp_path, [job(0, strategy=name) for name in names])], "Table 1")
    labels = [[row[0] for row in group.rows] for group in found.groups]
    assert labels == [["base", "sr"], ["ldb†", "sr-exec†"]]
    assert rows(found)["ldb†"][-2:] == ("–", "–")
    assert "neither confirms nor refutes" in found.note


def test_table_2_has_the_papers_columns_and_rows(tmp_path):
    found = table([store(tmp_path, [job(0, difficulty="hard", category="reference")])], "Table 2")
    ours, theirs = (dict(zip(found.columns, g.rows[0], strict=True)) for g in found.groups)
    assert (ours["Hard"], ours["Reference"], ours["Logic"]) == ("100.00", "100.00", "–")
    assert (theirs["Hard"], theirs["Reference"], theirs["Logic"]) == ("77.78", "91.28", "95.52")


@pytest.mark.parametrize("changes", [{"dataset": "humanevalfix"}, {"language": "java"}])
def test_the_papers_figures_stand_only_beside_its_own_dataset(tmp_path, changes):
    printed = run(store(tmp_path, [job(0, difficulty=None)], **changes)).stdout
    assert "Table 2" in printed and "88.91" not in printed and "82.84" not in printed


def test_languages_stand_side_by_side(tmp_path):
    folders = [store(tmp_path / "a", [job(0)])]
    folders.append(store(tmp_path / "b", [job(0, False)], language="cpp"))
    found = table(folders, "Pass rate by language")
    assert found.columns[2:] == ("Python", "C++")
    assert rows(found)["m"] == ("sr", "100.00 [2.5, 100.0]", "0.00 [0.0, 97.5]")


def test_an_unknown_cost_and_a_tiny_one_are_not_shown_as_none(tmp_path):
    costs = {"sr": None, "cot": 0.00004, "base": 0.0}
    records = [job(0, strategy=name, usage=Usage(1, cost=cost)) for name, cost in costs.items()]
    shown = {name: row[-1] for name, row in rows(table([store(tmp_path, records)], "Tok")).items()}
    assert shown == {"sr": "unknown", "cot": "$0.000040", "base": "$0.00"}


@pytest.mark.parametrize("form", FORMATS)
def test_a_run_without_results_is_reported_as_unfinished(tmp_path, form):
    folder = store(tmp_path / "run", [], unstarted=[job(0), job(0, strategy="cot")])
    assert "Unfinished: 0 of 2" in run(folder, "--format", form, "--html", tmp_path / "p").output


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_lets_a_control_character_through(tmp_path, form):
    folder = store(tmp_path, [job(0, model="a\x1b[31m\r\n\u202e\ud800z")])
    assert not re.search("[\x1b\r\u202e]", run(folder, "--format", form).stdout)


def test_a_name_stays_text_in_the_terminal(tmp_path):
    assert AWKWARD in run(store(tmp_path, [job(0, model=AWKWARD)])).stdout


def test_a_narrow_terminal_loses_no_figure(tmp_path):
    folder = store(tmp_path, [job(0)])
    narrow, wide = (run(folder, columns=columns).stdout for columns in (60, 200))
    assert max(map(len, narrow.splitlines())) <= 60
    assert sorted(re.findall(r"\d+\.\d\d", narrow)) == sorted(re.findall(r"\d+\.\d\d", wide))


def test_a_name_stays_one_cell_of_text_in_markdown(tmp_path):
    printed = run(store(tmp_path, [job(0, model=AWKWARD)]), "--format", "markdown").stdout
    tokens = MarkdownIt().enable("table").parse(printed)
    cells = [tokens[n + 1].children for n, token in enumerate(tokens) if token.type == "th_open"]
    assert [("text", AWKWARD)] in [[(part.type, part.content) for part in cell] for cell in cells]


def test_a_name_stays_text_in_latex(tmp_path):
    printed = run(store(tmp_path, [job(0, model=r"\e{f} & 5% $_#^~")]), "--format", "latex").stdout
    assert r"\textbackslash{}e\{f\} \& 5\% \$\_\#\textasciicircum{}\textasciitilde{}" in printed
    assert r"\e{f}" not in printed and printed.isascii()


def test_csv_holds_plain_numbers_and_no_formula(tmp_path):
    records = [job(n, n > 0, model=AWKWARD, usage=Usage(1, cost=None)) for n in range(4)]
    printed = run(store(tmp_path, records), "--format", "csv").stdout
    whole, easy, _ = csv.DictReader(io.StringIO(printed))
    assert (whole["model"], whole["pass_rate"], whole["cost"]) == ("'" + AWKWARD, "0.75", "")
    assert (easy["subset"], easy["paper_pass_rate"]) == ("easy", "0.9513")


def test_json_is_alone_on_stdout_and_keeps_names_exactly(tmp_path):
    folder = store(tmp_path / "run", [job(0, model=AWKWARD), job(1, False, model=AWKWARD)])
    printed = json.loads(run(folder, "--json", "--html", tmp_path / "page.html").stdout)
    (study,) = printed["studies"]
    assert (printed["version"], study["complete"]) == (1, True)
    assert (study["arms"][0]["model"], study["arms"][0]["pass_rate"]["value"]) == (AWKWARD, 0.5)


def test_bad_usage_is_named_and_harms_no_run(tmp_path):
    folder = store(tmp_path / "run", [job(0)])
    for arguments, message in [
        ([tmp_path / "absent"], "holds no run"),
        ([folder, "--json", "--format", "csv"], "only one"),
        ([folder, "--html", folder], "not a file"),
        ([folder, "--html", folder / "records.jsonl"], "part of the run"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments)
    assert read_studies([folder])[0].arms[0].finished == 1
