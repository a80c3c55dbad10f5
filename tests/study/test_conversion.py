import tomllib

import numpy as np
import polars as pl
import pytest
from rig_files import conditioning, in_order, listed, medpc, only, ppd, said, study, write

from contingo import InputError, Record, Session, Subject
from contingo.cli import main
from contingo.record import Signal
from contingo.study.analyze import analyze
from contingo.study.inspect import inspect
from contingo.study.sources import read
from contingo.writers import events
from contingo.writers.events import write_events

NAMES = ["=1+1", "<script>", "../x", "'=quoted", "007", "-5", 'a,"b"', "NA", "Müller"]
EVENTS = '[events]\non = 1\noff = { from = "on", after_s = 10 }\nfood = 3\nentry = 4\nexit = 5\n'
PAVLOVIAN = '[pavlovian]\ncue = { on = "on", off = "off" }\noutcome = "food"\nresponse = "entry"\n'


def lab_folder(folder, end="11:00:00"):
    files = {"notes.txt": "Box 2 was cleaned on Friday.\n", "rats.csv": "rat,group\nR0,paired\nR1,random\n"}
    for rat, day in np.ndindex(2, 2):
        times, codes = in_order(conditioning([rat, day]))
        content = medpc({"C": np.rint(times * 10) + codes / 1000}, f"R{rat}", f"03/{day + 13}/24", end=end)
        files[f"raw [1]/!day {day}.Subject R{rat}"] = content
    write(folder, files)


def awkward_record():
    trials = pl.DataFrame({"label": ["1", "=A"], "probe": [True, None], "subject": [3, 4], "x": [-3e-7, 2.0]})
    session = {
        "events": {
            "@cue": np.array([0.1 + 0.2, 7]),
            "Poke": np.array([1.0]),
            "poke": np.array([2.0]),
            "none": np.empty(0),
        },
        "spans": np.array([[0, 5.0], [6, 1e5 / 3]]),
        "sizes": {"@cue": np.array([2, 0.5])},
        "signals": {"dff": Signal(np.array([0, 0.1]), np.array([np.nan, 1 / 3]))},
        "details": {"box": "+1"},
    }
    sessions = (
        Session("10", **session, trials=trials, phase="=p", file="raw/a"),
        Session("2", {}, np.empty((0, 2)), file="b"),
    )
    return Record(tuple(Subject(name, sessions, "-g", {"CS+": name}) for name in NAMES), simulated=True)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_record_comes_back_whole(tmp_path, suffix):
    record = awkward_record()
    write_events(record, tmp_path / f"events.{suffix}")
    back = read(tmp_path / f"*.{suffix}")
    assert back.simulated
    assert not back.notes
    for wrote, got in zip(record.subjects, back.subjects, strict=True):
        assert (got.name, got.group, got.details) == (wrote.name, wrote.group, wrote.details)
        for before, after in zip(wrote.sessions, got.sessions, strict=True):
            for field in ("name", "events", "spans", "sizes", "phase", "file", "details"):
                np.testing.assert_equal(getattr(after, field), getattr(before, field))
        assert got.sessions[0].trials.equals(wrote.sessions[0].trials)
        np.testing.assert_equal(vars(got.sessions[0].signals["dff"]), vars(wrote.sessions[0].signals["dff"]))


def test_no_cell_can_run_as_a_formula(tmp_path):
    for path in write_events(awkward_record(), tmp_path / "events.csv"):
        if path.suffix == ".csv":
            cells = pl.read_csv(path, infer_schema=False, has_header=False).unpivot()["value"]
            assert (
                cells.filter(cells.str.contains("^[-=+@]")).cast(pl.Float64, strict=False).null_count() == 0
            )


def test_format_1_stays_readable(tmp_path):
    sessions = "subject,session,start_s,end_s,group,date,events,absent_events,format,subject.sex\n"
    sessions += 'R1,1,0,60,paired,2024-03-14 10:00:00,2,"[""food""]",1,F\nR1,1,70,90,,,,,1,\n'
    write(tmp_path, {"e.csv": "subject,session,time_s,event\nR1,1,5,poke\n", "e.sessions.csv": sessions})
    record = read(tmp_path / "e.csv")
    assert (listed(only(record)), only(record).observed_s) == ({"food": [], "poke": [5]}, 80)
    assert (record["R1"].group, record["R1"].details) == ("paired", {"sex": "F"})
    assert "2 events were converted, but the table holds 1" in said(record, "caution")


def test_analysing_the_converted_record_gives_the_same_tables(tmp_path):
    lab_folder(tmp_path)
    raw = '[[data]]\nfiles = "raw [1]"\n[animals]\nfile = "rats.csv"\n'
    write(
        tmp_path,
        {
            "raw.toml": raw + EVENTS + PAVLOVIAN,
            "plain.toml": '[[data]]\nfiles = "e.csv"\n' + EVENTS + PAVLOVIAN,
        },
    )
    assert main(["convert", str(tmp_path / "raw.toml"), str(tmp_path / "e.csv")]) == 0
    before, after = analyze(tmp_path / "raw.toml"), analyze(tmp_path / "plain.toml")
    names = [name for name in before.tables if name.startswith(("pavlovian", "quality"))]
    assert len(names) > 3
    assert [name for name in names if not before[name].equals(after[name])] == []
    assert "no session holds" not in said(after)


def test_only_an_earlier_conversion_is_replaced(tmp_path, capsys):
    table = "subject,time_s,event\nR1,1,poke\n"
    write(tmp_path, {"raw.csv": table, "other.csv": table, "s.toml": '[[data]]\nfiles = "raw.csv"'})
    statuses = [
        main(["convert", str(tmp_path / "s.toml"), str(tmp_path / name)])
        for name in ("raw.csv", "other.csv", "e.csv", "e.csv")
    ]
    assert statuses == [1, 1, 0, 0]
    assert capsys.readouterr().err.count("would be overwritten") == 2
    assert (tmp_path / "raw.csv").read_text() == (tmp_path / "other.csv").read_text() == table


@pytest.mark.parametrize(
    "table", ["subject,time_s,event\nR1,1,poke\n", "subject,session,time_s,event\nR1,a,1,poke\n"]
)
def test_a_session_is_counted_once_however_often_it_is_matched(tmp_path, table):
    data = '[[data]]\nfiles = "*.csv"\n'
    twice = study(tmp_path, data * 2, {"raw.csv": table})
    write_events(twice, tmp_path / "e.csv")
    assert listed(only(twice)) == listed(only(study(tmp_path, data))) == {"poke": [1]}


def test_an_interrupted_conversion_leaves_the_earlier_one(tmp_path, monkeypatch):
    def interrupt(table):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in write_events(awkward_record(), tmp_path / "e.csv")}
    monkeypatch.setattr(events, "csv_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_events(Record(awkward_record().subjects[:1]), tmp_path / "e.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_side_file_that_another_program_holds_leaves_the_earlier_conversion_whole(tmp_path, hold_open):
    before = {path: path.read_bytes() for path in write_events(awkward_record(), tmp_path / "e.csv")}
    hold_open("e.sessions.csv")
    with pytest.raises(InputError, match="in use"):
        write_events(Record(awkward_record().subjects[:1]), tmp_path / "e.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_draft_runs_unedited_and_its_suggestions_are_right(tmp_path, capsys):
    lab_folder(tmp_path)
    assert main(["inspect", str(tmp_path), "--draft", str(tmp_path / "study.toml")]) == 0
    assert "of the header's 3600 s" in capsys.readouterr().out
    record = study(tmp_path, (tmp_path / "study.toml").read_text())
    assert record.summary().select("subject", "group", "sessions").rows() == [
        ("R0", "paired", 2),
        ("R1", "random", 2),
    ]
    np.testing.assert_allclose(record["R1"].sessions[0].events["4"], conditioning([1, 0])["4"])
    roles = inspect(tmp_path).kinds[0].roles
    assert (roles.cue, roles.cue_off, roles.outcome, roles.response, roles.response_off) == tuple("12345")
    write(tmp_path, {"study.toml": "# edited"})
    assert main(["inspect", str(tmp_path), "--draft", str(tmp_path / "study.toml")]) == 1


def test_a_box_test_among_the_files_does_not_stop_the_draft(tmp_path):
    lab_folder(tmp_path)
    write(tmp_path, {"raw [1]/test": medpc({"B": [3, 1, 2]}, MSN="BOXTEST")})
    main(["inspect", str(tmp_path), "--draft", str(tmp_path / "study.toml")])
    record = study(tmp_path, (tmp_path / "study.toml").read_text())
    assert record.summary()["sessions"].to_list() == [2, 2]
    assert "program 'BOXTEST'" in said(record, "dropped")


def test_a_guess_is_a_question_in_the_draft_and_a_caution_in_the_record(tmp_path):
    lab_folder(tmp_path, end="14:00:00")
    main(["inspect", str(tmp_path), "--draft", str(tmp_path / "study.toml")])
    text = (tmp_path / "study.toml").read_text()
    assert "# QUESTION: What is the time unit?" in text
    assert "holds guesses" in said(study(tmp_path, text), "caution")


def test_a_files_text_cannot_add_settings_to_a_draft(tmp_path):
    write(tmp_path, {"a.csv": 'subject,time_s,event\nR1,1,"x\n[select]\nsubject = 1"\n'})
    main(["inspect", str(tmp_path / "a.csv"), "--draft", str(tmp_path / "study.toml")])
    assert tomllib.loads((tmp_path / "study.toml").read_text()) == {
        "data": [{"files": "a.csv", "format": "table"}]
    }


def test_a_signal_joins_the_session_whose_pulses_match(tmp_path):
    random = np.random.default_rng(1)
    trains = [np.cumsum(random.uniform(1, 5, 60)) for _ in range(2)]
    rows = [f"m1,{day},{time:.3f},sync\n" for day, train in enumerate(trains, 1) for time in train]
    # The recording starts 8 s late, which loses the first pulses, and its clock runs 0.02% fast.
    true_s = np.arange(20_000) / 100 / 1.0002 + 8
    line = np.searchsorted(trains[1], true_s) > np.searchsorted(trains[1] + 0.1, true_s)
    files = {
        "b.csv": "subject,session,time_s,event\n" + "".join(rows),
        "s.ppd": ppd([line * 0] * 2, [line] * 2),
    }
    keys = (
        '[[data]]\nfiles = "b.csv"\n[[data]]\nfiles = "s.ppd"\nsync = { pulses = "digital_1", to = "sync" }'
    )
    first, second = study(tmp_path, keys, files)["m1"].sessions
    assert not first.signals
    assert np.abs(second.signals["analog_1"].times_s - true_s).max() < 0.01
    with pytest.raises(InputError, match="match 0 sessions"):
        study(tmp_path, keys, {"b.csv": "subject,session,time_s,event\n" + "".join(rows[:60])})
