import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from rig_files import listed, one_file, only, said

from contingo import InputError
from contingo.readers.tables import cells
from contingo.study.sources import read

PLAIN = "subject,session,time_s,event\n007,1,0.5,cue\n007,1,1200.25,poke\n007,1,1300.5,poke\n"
EXPECTED = {"cue": [0.5], "poke": [1200.25, 1300.5]}
COLUMNS = {"subject": ["007"] * 3, "time_s": [0.5, 1200.25, 1300.5], "event": ["cue", "poke", "poke"]}


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        PLAIN.replace("1200.25", '"1,200.25"'),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", "   "),
        PLAIN.replace(",", " , ").replace("\n", "\r"),
        'Müller "lab, 2024\nSubject:,all\n\n'.encode("cp1252") + PLAIN.replace("\n", "\r\n,,,\r\n").encode(),
        "\ufeff" + PLAIN.replace("007,1,13", "subject,session,time_s,event\n007,1,13") + "Total,,2501.25,\n",
        PLAIN.replace("1200.25", "0:20:00.25"),
        PLAIN + "007,1,14",
        "Event,Time (ms),Rat ID\npoke,1300500,007\ncue,500,007\npoke,1200250,007\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    record = one_file(tmp_path, content)
    assert (record.subjects[0].name, listed(only(record))) == ("007", EXPECTED)
    assert only(record).spans.tolist() == [[0, 1300.5]]


def test_excel_parquet_and_frames(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Run by the night shift")
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Cohort 2")
        for index, (name, values) in enumerate(COLUMNS.items()):
            sheet.write_column(2, index + 1, [name, *values])
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "events.pqt")
    for source in (
        tmp_path / "book.xlsx",
        tmp_path / "events.pqt",
        pl.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS),
    ):
        assert listed(read(source)["007"].sessions[0]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "keys", "expected"),
    [
        ("cue,poke\n0.5,1200.25\n,1300.5\n", "", EXPECTED),
        ("cue,poke\n0.5,1200.25\n0,1300.5\n", 'layout = "wide"', EXPECTED),
        ("time,cue,poke\n0.5,1,0\n1200.25,0,1\n1300.5,0,1\n", "", EXPECTED),
        (
            "time,beam\n" + "".join(f"{t},{int(3 <= t < 7)}\n" for t in range(12)),
            "",
            {"beam": [3], "beam_off": [7]},
        ),
        ("1,5\n2,25\n7\n", 'event = "lick"\ndecimal = ","', {"lick": [1.5, 2.25, 7]}),
        ("1.5\n2.25\n", "", {"data": [1.5, 2.25]}),
        ("5\n1\n2\n", "relative = true", {"data": [5, 6, 8]}),
        ("a,b\n5,4\n1,0\n2,0\n", 'relative = true\nlayout = "wide"', {"a": [5, 6, 8], "b": [4]}),
        (
            "onset\tduration\ttrial_type\n1\t10\ttone\n11\tn/a\tfood\n",
            "",
            {"tone": [1], "tone_off": [11], "food": [11]},
        ),
        ("Time,Behavior,Status\n1,rear,START\n2,rear,STOP\n", "", {"rear": [1], "rear_off": [2]}),
        ("Zeit,Was\n3,7\n", 'time_unit_s = 0.1\ncolumns = { time = "zeit", event = "Was" }', {"7": [0.3]}),
        ("1.5,poke\n2,poke\n", 'columns = { time = "column 1", event = "column 2" }', {"poke": [1.5, 2]}),
        ("time,event\n2024-03-14 23:59:59,a\n2024-03-15 00:00:01.5,a\n", "", {"a": [0, 2.5]}),
        ("time,event\n1,1\n2,2\n2,2\n", "events = { cs = 1, CS = 2 }", {"cs": [1], "CS": [2, 2]}),
        ("rat,phase,time,event\nR1,a,1,x\nr1,b,2,x\n", "", {"x": [1, 2]}),
        ("time,event\n1,Poke\n2,poke\n3,poke\n4,A\n5,a\n", "", {"poke": [1, 2, 3], "A": [4], "a": [5]}),
    ],
)
def test_shapes(tmp_path, content, keys, expected):
    assert listed(only(one_file(tmp_path, content, keys))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("subject,time_s,event\n", "no rows"),
        ("Title\n\n" + PLAIN.replace("1200.25", "soon"), "line 5: column 'time_s' holds 'soon'"),
        ('time_s,event\n1,"two\nlines"\nsoon,poke\n', "line 4: column 'time_s' holds 'soon'"),
        (PLAIN.replace("0.5,cue", "0,5,cue"), "line 2: this row has more cells"),
        (PLAIN.replace("007,1,1200", ",1,1200"), "line 3: column 'subject' is empty"),
        ("time\tevent\n1,250\ta\n", "Is the comma a decimal mark"),
        ("time,event\n250,a\n1.750,a\n", "Is the point a decimal mark"),
        ("time,event\n01/02/2024 10:00:00,a\n02/02/2024 10:00:00,a\n", "month or the day first"),
        ("Ratte,time,event\nA,1,a\nA,9,a\nB,2,a\nB,8,a\n", "start again whenever column 'Ratte' changes"),
        ("time,time,event\n1,2,a\n", "two columns are named 'time'"),
        ("5\n1\n2\n", "relative = true"),
        (PLAIN.replace("1300.5", "1e15"), "Check the time unit"),
        (
            "Each trial starts with a tone and ends in 1 pellet.\nSee the notebook for the rest.\n",
            "do not show how",
        ),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        one_file(tmp_path, content)
    assert "data.txt" in str(caught.value)


@pytest.mark.parametrize("hole", ["", "n/a"])
def test_a_missing_interval_is_refused(tmp_path, hole):
    with pytest.raises(InputError, match=r"line 3: column 'a'.*missing interval"):
        one_file(tmp_path, f"a,b\n5,4\n{hole},1\n2,\n", 'relative = true\nlayout = "wide"')


def test_a_clock_that_starts_late_does_not_add_observed_time(tmp_path):
    assert only(one_file(tmp_path, "timestamp,event\n57000,a\n57100,a\n")).observed_s == 100


def test_trial_tables_keep_their_columns(tmp_path):
    content = "id,Day,trial,Time,choice,won\nM1,1,1,174,left,TRUE\nM1,1,2,388,left,false\nM1,1,3,400,LEFT,\n"
    trials = only(one_file(tmp_path, content, "time_unit_s = 0.1")).trials
    assert trials.select("trial", "start_s", "choice", "won").rows() == [
        (1, 17.4, "left", True),
        (2, 38.8, "left", False),
        (3, 40.0, "left", None),
    ]


def test_sessions_numbered_afresh_each_day_or_phase_stay_apart(tmp_path):
    days = one_file(tmp_path, "rat,day,session,time_s,event\nR,1,1,5,a\nR,1,2,5,a\nR,2,1,5,a\n")
    assert [session.name for session in days["R"].sessions] == ["1 1", "1 2", "2 1"]
    phases = one_file(tmp_path, "rat,phase,session,time_s,event\nR,acq,1,9,a\nR,ext,1,5,a\n")
    assert [session.phase for session in phases["R"].sessions] == ["acq", "ext"]
    running_on = one_file(tmp_path, "rat,phase,session,time_s,event\nR,acq,1,9,a\nR,ext,1,15,a\n")
    assert only(running_on).observed_s == 15


def test_a_file_read_in_parts_equals_one_read_whole(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    rows = [
        (random.choice(["A", "B"]), time, random.choice(["x", "y"]), time / 2)
        for time in random.permutation(500)
    ]
    content = (
        "subject,time_s,event,size\n" + "".join(",".join(map(str, row)) + "\n" for row in rows) + "A,,x,\n"
    )
    monkeypatch.setattr(cells, "PART_BYTES", 700)
    record = one_file(tmp_path, content)
    session = record["B"].sessions[0]
    assert session.events["y"].tolist() == sorted(row[1] for row in rows if row[::2] == ("B", "y"))
    assert (session.sizes["y"] * 2 == session.events["y"]).all()
    assert "line 502" in said(record, "dropped")


def test_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="20,000 columns"):
        one_file(tmp_path, "a," * 20_001 + "\n" + "1," * 20_001)
    with pytest.raises(InputError, match="10,000 event names"):
        one_file(tmp_path, "time,event\n" + "".join(f"1,e{index}\n" for index in range(10_001)))
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="reaches XFD1048576"):
        read(tmp_path / "far.xlsx")
    monkeypatch.setattr(cells, "MOST_FILE_BYTES", 10)
    with pytest.raises(InputError, match="a file may hold 10 bytes"):
        one_file(tmp_path, PLAIN)
