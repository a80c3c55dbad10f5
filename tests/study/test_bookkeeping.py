import pytest
from rig_files import conditioning, listed, medpc, one_file, only, said, study, write

from contingo import InputError
from contingo.study import data
from contingo.study.sources import RecordSettings, input_files

DATA = '[[data]]\nfiles = "raw"\ntime_unit_s = 1\narrays = ["P"]\n'
TABLE = "subject,time_s,event\nR1,1,10\nR1,1,16\nR1,1,16\nR1,5,16\nR1,7,2\n"


def rig(subject, day, length=300, **header):
    seed = [day, *f"{subject}{header}".encode()]
    return medpc({"P": conditioning(seed)["4"][:length]}, subject, f"03/{day}/24", **header)


def cohort(*subjects, days=(13, 14, 15)):
    return {f"raw/{subject}_{day}": rig(subject, day) for subject in subjects for day in days}


def layout(record):
    return {subject.name: [session.start.day for session in subject.sessions] for subject in record.subjects}


def test_names_and_derived_events(tmp_path):
    keys = '[events]\nfood = { from = "off", after_s = 0 }\nentry = [10, 16]\ncue = "002"\nnever = 99\n'
    record = one_file(tmp_path, TABLE, keys + 'off = { from = "cue", after_s = 10 }')
    assert listed(only(record)) == {"entry": [1, 1, 5], "cue": [7], "never": [], "off": [17], "food": [17]}
    assert only(record).observed_s == 17
    assert "events.never: no session holds '99'" in said(record, "caution")


def test_a_derived_event_does_not_outlast_the_header(tmp_path):
    keys = 'time_unit_s = 1\n[events]\non = "S"\noff = { from = "on", after_s = 10 }'
    assert only(one_file(tmp_path, medpc({"S": [60, 3595]}), keys)).observed_s == 3595


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            '[events]\ncue = 2\noff = { from = "kue", after_s = 1 }',
            "no session holds 'kue'. Did you mean 'cue'",
        ),
        (
            '[events]\na = { from = "b", after_s = 1 }\nb = { from = "a", after_s = 1 }',
            "derived from each other",
        ),
        ('[[exclude]]\nsubject = "R11"\nreason = "ill"', "no session has subject 'R11'. Did you mean 'R1'"),
        ('[[exclude]]\nsubject = "R1"', "'reason' is missing"),
        ('[[exclude]]\nreason = "ill"', "say which sessions"),
        ('[select]\nphases = "acquisition"', "no session has phase"),
        ('[phases]\na = { sessions = "1-" }\nb = { subject = "R1" }', "falls in both"),
        ('path_pattern = "{subject}_{day}.txt"', "does not fit path_pattern"),
        ('subject = "{cage}"', "no field {cage}"),
        ("time_unit = 1", "Did you mean 'time_unit_s'"),
    ],
)
def test_slips_in_the_study_file_are_named(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        one_file(tmp_path, TABLE, keys)


def test_the_observed_time_can_be_set(tmp_path):
    assert only(one_file(tmp_path, TABLE, "duration_s = 60")).spans.tolist() == [[0, 60]]
    assert only(one_file(tmp_path, TABLE, 'starts_at = 10\nends_at = "16"')).spans.tolist() == [[1, 5]]


def test_identifiers_from_paths_and_natural_order(tmp_path):
    files = {f"acq/R1_Day{day}.CSV": f"time_s,event\n{day},poke\n" for day in (10, 2, 1)}
    record = study(
        tmp_path, '[[data]]\nfiles = "*/*.csv"\npath_pattern = "{phase}/{subject}_{session}.csv"', files
    )
    assert [(each.name, each.phase) for each in record["R1"].sessions] == [
        (f"Day{d}", "acq") for d in (1, 2, 10)
    ]


def test_a_file_for_each_event_makes_one_session(tmp_path):
    keys = '[[data]]\nfiles = "*/*.txt"\nsubject = "R1"\nsession = "{folder}"'
    record = study(tmp_path, keys, {"1/cue.txt": "5\n9\n", "1/lick.txt": "6\n"})
    assert listed(only(record)) == {"cue": [5, 9], "lick": [6]}


def test_blank_misspelt_and_misfiled_subjects(tmp_path):
    files = cohort("M331", "M332", days=(13, 14, 15)) | {"raw/a": rig("331", 16), "raw/b": rig("", 16, Box=2)}
    files["raw/c"] = rig("M331", 15, Box=2, start="10:01:00", end="11:01:00")
    del files["raw/M332_15"]
    record = study(tmp_path, DATA, files)
    assert 'add "331" = "M331" to [aliases]' in said(record, "caution")
    assert "may belong to another animal" in said(record, "caution")
    assert "box 2" in layout(record)
    fixes = '[aliases]\n331 = "M331"\n"box 2" = "M332"\n'
    fixes += '[[correct]]\ndate = 2024-03-15\nbox = 2\nto_subject = "M332"\nreason = "typed wrongly"'
    record = study(tmp_path, DATA + fixes)
    assert layout(record) == {"M331": [13, 14, 15, 16], "M332": [13, 14, 15, 16]}
    assert not said(record, "caution")


def test_copies_are_dropped_and_restarts_found(tmp_path):
    files = cohort("R1") | {"raw/backup/copy": rig("R1", 13), "raw/0 early": rig("R1", 14, length=100)}
    files["raw/false start"] = rig("R1", 15, length=3, start="09:50:00", end="09:55:00", MSN="WRONG")
    record = study(tmp_path, DATA, files)
    assert [session.event_count for session in record["R1"].sessions] == [300, 300, 3, 300]
    assert "A copy of the session in raw/backup/copy" in said(record, "dropped")
    assert "raw/0 early An unfinished copy" in said(record, "dropped")
    assert "raw/false start This session looks like a false start" in said(record, "caution")


def test_the_same_events_under_two_animals_are_found(tmp_path):
    record = study(tmp_path, DATA, {"raw/a": rig("R1", 13), "raw/b": rig("R1", 13).replace("R1", "R2")})
    assert "the same as in session 1 of R1" in said(record, "caution")


def test_bad_files_are_reported_and_the_rest_go_on(tmp_path):
    bad = {
        "raw/empty": "",
        "raw/photo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "raw/cut": rig("R2", 13)[:100],
    }
    record = study(tmp_path, DATA + '[[exclude]]\nfile = "empty"\nreason = "lost"', cohort("R1") | bad)
    assert layout(record) == {"R1": [13, 14, 15]}
    assert {note.file for note in record.notes if note.kind == "dropped"} == set(bad)


def test_phases_exclusions_and_selection_keep_session_numbers(tmp_path):
    keys = (
        '[phases]\nacq = { sessions = "1-3" }\next = { first_date = 2024-03-16 }\n[select]\nphases = "acq"\n'
    )
    keys += '[[exclude]]\nsubject = "R1"\nsession = 2\nreason = "the feeder jammed"'
    record = study(tmp_path, DATA + keys, cohort("R1", "R2", days=(13, 14, 15, 16)))
    assert [[session.name for session in each.sessions] for each in record.subjects] == [
        ["1", "3"],
        ["1", "2", "3"],
    ]
    assert "R1 raw/R1_14 Excluded: the feeder jammed" in said(record, "dropped")
    assert "Not selected: session 4" in said(record, "dropped")


def test_the_animal_sheet(tmp_path):
    sheet = "Cohort 1\n\nRat ID;Group;CS+\n344.4;paired;tone\n7;Paired;light\nR9;random;tone\n"
    keys = DATA + '[animals]\nfile = "rats.csv"'
    record = study(tmp_path, keys, cohort("344.400", "007", "R5", days=[13]) | {"rats.csv": sheet})
    found = [(each.name, each.group, each.details.get("CS+")) for each in record.subjects]
    assert found == [("007", "paired", "light"), ("344.400", "paired", "tone"), ("R5", None, None)]
    assert "R5 None This animal is not in" in said(record, "caution")
    assert "R9 None This animal is in the animal sheet, but has no data" in said(record, "caution")
    settings = RecordSettings.parse({"data": {"files": "raw/R*"}, "animals": "rats.csv"})
    assert input_files(settings, tmp_path) == ["raw/R5_13", "rats.csv"]
    with pytest.raises(InputError, match="line 7: '7' has two rows, which differ in 'Group'"):
        study(tmp_path, keys, {"rats.csv": sheet + "7;random;light\n"})


def test_a_cache_rereads_only_what_changed(tmp_path, monkeypatch):
    cache, paths, read_logs = {}, [], data.read_logs
    keys = DATA + '[aliases]\nR1 = "R2"\nR2 = "R1"'
    first = study(tmp_path, keys, cohort("R1"), cache)
    monkeypatch.setattr(
        data, "read_logs", lambda path, options: paths.append(path) or read_logs(path, options)
    )
    write(tmp_path, {"raw/R1_15": rig("R1", 15, length=200)})
    again = study(tmp_path, keys, cache=cache)
    assert [path.name for path in paths] == ["R1_15"]
    assert [each["R2"].sessions[2].event_count for each in (first, again)] == [300, 200]
