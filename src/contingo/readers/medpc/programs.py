"""MED-PC sessions to events, with one layout and unit for all the sessions of a program."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from string import ascii_uppercase

from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.medpc.guess import guess_options
from contingo.readers.medpc.layouts import fits_header, interpret
from contingo.readers.options import ReadOptions
from contingo.record import Note


def by_program(logs: Sequence[Log]) -> dict[str, list[Log]]:
    programs = defaultdict(list)
    for log in logs:
        programs[log.details.get("program", "")].append(log)
    return programs


def interpret_all(
    logs: Sequence[Log], options: ReadOptions, codes: Collection[str], notes: list[Note]
) -> list[Log]:
    """``codes`` are those that the study names: a letter among them is an array of times."""
    letters = {code.upper() for code in codes} & set(ascii_uppercase)
    if letters and options.layout in (None, "arrays") and not options.array:
        options = options.model_copy(update={"arrays": sorted(letters | set(options.arrays or []))})
    read, problems = [], []
    for program, sessions in by_program(logs).items():
        try:
            guess = guess_options(sessions, options)
            if guess.questions:
                raise InputError(
                    f"{' '.join(guess.questions)} Answer with layout, array or time_unit_s in [[data]]; "
                    "`contingo inspect` drafts them.",
                    file=sessions[0].file,
                )
        except InputError as error:
            problems.append(error)
            notes += [Note("dropped", error.problem, log.subject, file=log.file) for log in sessions]
            continue
        notes += [Note("assumed", f"{program or 'MED-PC'}: {ground}") for ground in guess.grounds]
        for log in sessions:
            try:
                read.append(_checked(interpret(log, guess.options)))
            except InputError as error:
                problems.append(error.in_file(log.file))
                notes.append(Note("dropped", error.problem, log.subject, file=log.file))
    if problems and not read:
        raise problems[0]
    return read


def _checked(log: Log) -> Log:
    last_s = log.extent()[1]
    if log.header_s and not fits_header(last_s, log.header_s):
        problem = (
            f"The last event comes at {last_s:g} s, but by its header the session lasted {log.header_s:g} s. "
            "Check time_unit_s and the layout."
        )
        # The computer's clock may have been put back, but not by so much.
        if last_s > 1.5 * log.header_s and abs(last_s - log.header_s - 3600) > 600 and log.header_s > 60:
            raise InputError(problem)
        log.note("caution", problem)
    return log
