"""Files as a release stored them. Later releases must open them whole, so never edit the texts below."""

import contingo as cg

FORMAT_1 = {
    "events.csv": "subject,session,time_s,event\n007,1,50.0,tone\n007,1,55.5,poke\n007,1,60.0,food\n",
    "events.sessions.csv": (
        "subject,session,start_s,end_s,group,phase,context,date,file,events,absent_events,trial_columns,"
        "signals,simulated,format,subject.sex,session.box\n"
        '007,1,0.0,20.0,paired,training,,2000-01-13 09:00:00,raw/a.txt,3,"[""exit""]",,,true,1,f,2\n'
        "007,1,40.0,100.0,,,,,,,,,,,1,,\n"
    ),
    "study.toml": (
        '[[data]]\nfiles = "events.csv"\n'
        '[pavlovian]\ncue = { on = "tone", duration_s = 10 }\noutcome = "food"\nresponse = "poke"\n'
    ),
}
DESIGN_1 = """\
title = "Stored"
animals = 2
seed = 1
context = false
[timing]
cue_s = 10
trial_s = 100
interval = "exponential"
[groups]
paired = [{ trials = "!1T+/2N-", repeat = 2, phase = "training" }, "#T #N"]
[models.rescorla_wagner]
alpha = 0.5
beta = 1
"""


def test_a_design_file_of_format_1_runs(tmp_path):
    (tmp_path / "design.toml").write_text(DESIGN_1)
    probes = cg.simulate(tmp_path / "design.toml")["predictions"].filter("probe")
    assert probes.select("cues", "prediction").rows() == [("T", 1 - 0.5**2), ("N", 0)] * 2


def test_format_1_opens_whole(tmp_path):
    for name, text in FORMAT_1.items():
        (tmp_path / name).write_text(text)
    record = cg.read(tmp_path / "events.csv")
    (session,) = record["007"].sessions
    assert (record.simulated, record["007"].group, record["007"].details["sex"]) == (True, "paired", "f")
    assert (session.phase, session.file, session.details["box"]) == ("training", "raw/a.txt", "2")
    assert (session.spans.tolist(), set(session.events)) == (
        [[0, 20], [40, 100]],
        {"tone", "poke", "food", "exit"},
    )
    assert cg.analyze(tmp_path / "study.toml")["pavlovian/subjects"]["informativeness"].to_list() == [4]
