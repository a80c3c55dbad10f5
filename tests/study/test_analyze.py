"""The demo and the analyze and watch commands, as a user runs them."""

import hashlib
import json
import shutil

import polars as pl
import pytest
from pavlovian_records import simulated
from python_calamine import CalamineWorkbook

import contingo as cg
from contingo.cli import main
from contingo.report.style import render

STUDY = """
[[data]]
files = "{files}"

[pavlovian]
cue = {{ on = "T_on", off = "T_off" }}
outcome = "outcome"
response = "poke"
sham_draws = 1
"""
HEADER = "subject,session,time_s,event\n"


def event_lines(name="rat"):
    sessions = simulated(sessions=2, responder={"cue_gain": 20}).subjects[0].sessions
    rows = [
        (int(each.name), time, event)
        for each in sessions
        for event, times in each.events.items()
        for time in times
    ]
    return [f"{name},{session},{time},{event}\n" for session, time, event in sorted(rows)]


def write_study(folder, lines, files="events.csv"):
    (folder / "events.csv").write_text(HEADER + "".join(lines), encoding="utf-8")
    (folder / "study.toml").write_text(STUDY.format(files=files))
    return folder / "study.toml"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_finds_what_was_simulated(demo):
    found = pl.read_csv(demo / "pavlovian" / "subjects.csv").join(
        pl.read_csv(demo / "animals.csv"), on="subject"
    )
    assert found["learned"].to_list() == found["truth"].str.starts_with("learns").to_list()
    assert set(found["group"]) == {"paired", "truly random"}
    assert pl.read_csv(demo / "pavlovian" / "group_comparisons.csv")["verdict"].to_list() == ["responds"]


def test_results_name_their_inputs_and_settings(demo):
    checksums = dict(pl.read_csv(demo / "inputs.csv").rows())
    assert len(checksums) == 52
    assert checksums["animals.csv"] == hashlib.sha256((demo / "animals.csv").read_bytes()).hexdigest()
    assert json.loads((demo / "settings.json").read_text())["pavlovian"]["after_outcome_s"] == 15
    assert set(pl.read_csv(demo / "pavlovian" / "trials.csv")["file"]) < set(checksums)


def test_the_same_inputs_give_the_same_bytes_wherever_they_lie(tmp_path):
    (tmp_path / "here").mkdir()
    write_study(tmp_path / "here", event_lines())
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    for name in ("here", "there"):
        cg.analyze(tmp_path / name / "study.toml", tmp_path / name / "out")
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_users_text_stays_text(tmp_path):
    names = ["=1+1", "<script>alert(1)</script>", "../../../x", "{=1}", "$x^$", "CON"]
    study, out = (
        write_study(tmp_path, [line for name in names for line in event_lines(name)[:150]]),
        tmp_path / "out",
    )
    assert main(["analyze", str(study), "--out", str(out), "--figures"]) == 0
    assert "<script" not in (out / "report.html").read_text(encoding="utf-8")
    assert "\n'=1+1," in (out / "pavlovian" / "subjects.csv").read_text()
    book = CalamineWorkbook.from_path(out / "tables.xlsx")
    sheet = book.get_sheet_by_name("pavlovian subjects", load_merged_cells=False).to_python()
    assert sorted(row[0] for row in sheet[1:]) == sorted(names)
    figures = out / "figures" / "pavlovian" / "animals"
    assert [len(list(figures.rglob(f"*.{kind}"))) for kind in ("svg", "pdf", "csv")] == [6, 6, 6]
    assert any(">$x^$</text>" in path.read_text(encoding="utf-8") for path in figures.rglob("*.svg"))


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("events.csv", "", "events.csv"),
        ("events.csv", HEADER, "events.csv"),
        ("study.toml", STUDY.format(files="events.csv").replace('"poke"', '"pok"'), "Did you mean 'poke'"),
        ("study.toml", '[[data]]\nfiles = "events.csv"', "no analysis is asked for"),
        ("study.toml", "[[data]]\nfiles = events.csv", "line 2"),
        (
            "study.toml",
            STUDY.format(files="events.csv").replace("pavlovian", "pavlov"),
            "Did you mean 'pavlovian'",
        ),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(tmp_path, capsys, file, text, message):
    study = write_study(tmp_path, event_lines())
    (tmp_path / file).write_text(text)
    assert main(["analyze", str(study), "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_watch_follows_a_growing_file_and_survives_a_restart(tmp_path):
    lines, out = event_lines(), tmp_path / "out"
    study = write_study(tmp_path, [], files="**/*.csv")
    updates = cg.watch(study, out, every_s=0.01)
    assert "events.csv" in next(updates).problem

    (tmp_path / "events.csv").write_text(HEADER + "".join(lines[:40]) + lines[40][:7])
    early = next(updates)
    assert (early.problem, early.news) == (None, ())

    (tmp_path / "events.csv").write_text(HEADER + "".join(lines))
    batch = cg.analyze(study)["pavlovian/subjects"]
    news = (f"rat has learned at trial {batch['trial_detected'][0]} (response poke).",)
    assert next(updates).news == news
    written = contents(out)
    assert next(cg.watch(study, out)).news == news
    assert contents(out) == written


def test_the_animal_sheet_counterbalances_cues_and_responses(tmp_path):
    swapped = [line.replace("T_o", "N_o").replace("poke\n", "press\n") for line in event_lines("other")]
    study = write_study(tmp_path, event_lines() + swapped)
    (tmp_path / "animals.csv").write_text("subject,plus,act\nrat,T,poke\nother,N,press\n")
    text = study.read_text().replace('"T_o', '"{plus}_o').replace('"poke"', '"{act}"')
    study.write_text(text + '[animals]\nfile = "animals.csv"\n')
    results = cg.analyze(study)
    first, second = results["pavlovian/subjects"].drop("subject").rows()
    assert first == second
    assert results["pavlovian/subjects"]["learned"].all()
    assert not results["quality/sessions"]["dead_sensor"].any()


def test_a_table_of_learning_rates_needs_no_other_data(tmp_path):
    (tmp_path / "groups.csv").write_text("Inf,R\n2,330\n4,95\n11,28\n31,11\n")
    (tmp_path / "study.toml").write_text('[learning_rate]\ntable = "groups.csv"\n')
    results = cg.analyze(tmp_path / "study.toml", tmp_path / "out")
    assert results["learning_rate/laws"]["k"][0] == pytest.approx((330 * 285 * 280 * 330) ** 0.25)
    assert results["inputs"]["file"].to_list() == ["study.toml", "groups.csv"]


def test_an_animals_figure_does_not_depend_on_those_drawn_before(demo):
    results = cg.analyze(demo / "study.toml")
    charts = [results.charts[f"pavlovian/animals/SIM{number}"] for number in ("01", "07", "05", "04")]
    in_turn = [render(chart, "svg") for chart in charts]
    for chart, drawn in zip(charts, in_turn, strict=True):
        # Handing a figure to the user takes the spare one away, so the next is made afresh.
        results.figure(chart.name)
        assert render(chart, "svg") == drawn
