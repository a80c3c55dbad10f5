from pathlib import Path

import contingo
from contingo.cli.printing import say, show_results


def demo(*, out: Path = Path("contingo-demo")) -> None:
    """Write a small simulated study as rig files, and analyse it.

    Parameters
    ----------
    out
        The folder for the study and its results.
    """
    say("Simulating and analysing ten animals. The first run compiles, which takes a while.")
    show_results(contingo.demo(out), out / "report.html")
    say(f"Study file, to copy for your own data: {out / 'study.toml'}")
