"""Dates as rigs, spreadsheets and people write them. The order of day and month is never guessed silently."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.options import DateOrder

ORDERS: tuple[DateOrder, ...] = ("month_first", "day_first", "year_first")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CLOCK = re.compile(r"(?<!\d)(\d{1,2}): ?(\d{1,2})(?:: ?(\d{1,2}(?:[.,]\d+)?))?\s*(?:([ap])\.?m\b)?", re.I)
ASK_FOR_ORDER = 'Set dates = "month_first" or "day_first" in [[data]].'


def time_of_day(text: str) -> timedelta | None:
    if not (found := CLOCK.search(text)):
        return None
    hours = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] else int(found[1])
    return timedelta(hours=hours, minutes=int(found[2]), seconds=float((found[3] or "0").replace(",", ".")))


def date_readings(text: str) -> dict[DateOrder, datetime]:
    """The moment that a text names, in each order in which it can be read. Empty if it is no date."""
    clock = CLOCK.search(text := text[:100])
    day = text[: clock.start()] if clock else text
    day = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)", r"\1-\2-\3", day.strip())
    numbers = re.findall(r"[0-9]+", day)
    named = [MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", day.lower()) if word[:3] in MONTHS]
    if len(numbers) + len(named) != 3 or len(named) > 1:
        return {}
    parts = [int(number) for number in numbers]
    if named:
        year, number = parts if len(numbers[0]) == 4 else parts[::-1]
        candidates = dict.fromkeys(ORDERS, (year, named[0], number))
    elif len(numbers[0]) == 4:
        candidates = dict.fromkeys(ORDERS, (parts[0], parts[1], parts[2]))
    else:
        first, second, third = parts
        triples = [(third, first, second), (third, second, first), (first, second, third)]
        candidates = dict(zip(ORDERS, triples, strict=True))
    readings = {}
    for order, (year, month, number) in candidates.items():
        with suppress(ValueError, OverflowError):
            century = 0 if year >= 100 else 2000 if year < 70 else 1900
            readings[order] = datetime(century + year, month, number) + (time_of_day(text) or timedelta())
    return readings


def possible_orders(readings: Sequence[Container[DateOrder]], chosen: DateOrder | None) -> list[DateOrder]:
    """The orders in which every date can be read. A two-digit year comes first only if nothing else fits."""
    fit = [order for order in ORDERS if all(order in each for each in readings)]
    if chosen:
        return [chosen] if chosen in fit else []
    return [order for order in fit if order != "year_first"] or fit


def settle_starts(logs: Sequence[Log], chosen: DateOrder | None) -> None:
    """Give each log its start, with one order of day and month for all that need one."""
    unsure = []
    for log in logs:
        # MED-PC puts an unmistakable date in the names that it gives to files.
        names = log.file + log.details.get("saved_as", "")
        moments = set(log.start_readings.values())
        confirmed = [moment for moment in moments if f"{moment:%Y-%m-%d}" in names and not chosen]
        if len(confirmed) == 1 or (len(moments) == 1 and not chosen):
            log.start = (confirmed or list(moments))[0]
        elif moments:
            unsure.append(log)
    if not unsure:
        return
    dated = [log for log in logs if log.start_readings]
    agreed = [{o for o, moment in log.start_readings.items() if log.start in (None, moment)} for log in dated]
    if not (orders := possible_orders(agreed, chosen)):
        raise InputError(
            f"the dates cannot all be read {(chosen or 'in one order').replace('_', ' ')}. Give each rig "
            f"its own [[data]] table. {ASK_FOR_ORDER}",
            file=unsure[0].file,
        )
    if len(orders) > 1 and _sequence(dated, orders[0]) != _sequence(dated, orders[1]):
        raise InputError(
            f"the order of the sessions depends on whether {unsure[0].start_readings[orders[0]]:%m/%d/%y} "
            f"has the month or the day first. {ASK_FOR_ORDER}",
            file=unsure[0].file,
        )
    for log in unsure:
        log.start = log.start_readings[orders[0]]
        if log.start != log.start_readings[orders[-1]]:
            log.note("assumed", "The date is read month first. Day first gives the same order of sessions.")


def _sequence(logs: Sequence[Log], order: DateOrder) -> dict[str | None, list[int]]:
    by_subject = defaultdict(list)
    for log in sorted(logs, key=lambda log: log.start_readings[order]):
        by_subject[log.subject].append(id(log))
    return by_subject
