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
