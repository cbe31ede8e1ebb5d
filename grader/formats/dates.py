"""Dates, times and extensions as people and spreadsheets write them."""

import re
import warnings
from datetime import datetime, time, timedelta

from dateutil import parser

from grader.model.errors import ExplainedError
from grader.model.messages import msg

_START = datetime(1904, 1, 1)
_END = datetime(1908, 12, 31, 23, 59, 59, 999999)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_EXCEL_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,](\d+))?")  # from 1982 to 2091
_UNITS = {
    "weeks": r"w|weeks?|주일?",
    "days": r"d|days?|일간?",
    "hours": r"h|hrs?|hours?|시간",
    "minutes": r"mins?|minutes?|분",
}
_DURATION = re.compile(rf"\+?(\d{{1,4}}(?:[.,]\d+)?)\s*({'|'.join(_UNITS.values())})?", re.IGNORECASE)


class UnclearTime(ExplainedError, ValueError):
    """A `ValueError`, so that a record's own check may raise it."""


def read_time(text: str, *, end: bool = False) -> datetime:
    """Raises `UnclearTime` rather than guess. With `end`, a bare day or minute lasts to its last moment."""
    text = " ".join(text.split())
    plain, end_of_day = re.subn(r"(?<=[ T])24:00(:00)?", "23:59:59", _in_english(text))
    day_first = not re.match(r"\d{4}", plain)
    try:
        first, last = _parse(plain, _START), _parse(plain, _END)
        swapped = _parse(plain, _START, day_first)
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise _not_a_time(text) from None
    if first.date() != last.date() or str(first.year) not in plain:
        raise UnclearTime(msg("`{text}` is not a whole date; write it like 2026-04-12 23:59", text=text))
    if swapped != first:
        raise UnclearTime(
            msg("`{text}` could be day or month first; write it like 2026-04-12 23:59", text=text)
        )
    if not end or end_of_day:
        return first
    # "5 PM" names a minute too, not the hour that follows.
    return last if first.hour != last.hour else last.replace(minute=first.minute)


def read_submission_time(text: str, clock: str = "") -> datetime:
    """`clock` is the time of day, if that has a column of its own. See `is_date_only` for a bare date."""
    if clock:
        if fraction := re.fullmatch(r"0[.,](\d+)", clock):
            clock = f"{_EXCEL_DAY_ZERO + _part_of_day(fraction[1]):%T}"
        text = f"{read_time(text):%F} {clock}"
        if clock.isdigit():  # dateutil would take it for an hour
            raise _not_a_time(text)
    first, last = read_time(text), read_time(text, end=True)
    return last if first.hour != last.hour else first


def is_date_only(moment: datetime) -> bool:
    """A date with no time is kept as that day's last microsecond, which no clock in a table shows."""
    return moment.time() == time.max


def read_extension(text: str) -> timedelta | datetime:
    """A length of time, in days unless it names its unit, or a deadline of the student's own."""
    text = text.strip()
    if text.casefold() in ("", "-", "no", "n", "false", "none", "n/a", "없음"):
        return timedelta()
    # Four digits alone are more likely a year than a number of days.
    if (length := _DURATION.fullmatch(text)) and not re.fullmatch(r"\d{4}", text):
        return timedelta(**{unit_in(length[2] or "") or "days": float(length[1].replace(",", "."))})
    try:
        return read_time(text, end=True)
    except UnclearTime as error:
        raise UnclearTime(
            msg(
                "an extension is a number of days or hours, or a deadline, and {problem}",
                problem=error.message,
            )
        ) from None


def unit_in(text: str) -> str | None:
    """The unit of time that a heading such as `Extension (hours)` ends with, in English."""
    for unit, spellings in _UNITS.items():
        if re.search(rf"(?i)(?<![a-z])({spellings})[\W_]*$", text):
            return unit
    return None


def _not_a_time(text: str) -> UnclearTime:
    return UnclearTime(msg("`{text}` is not a time; write it like 2026-04-12 23:59", text=text))


def _in_english(text: str) -> str:
    """Korean spellings and Excel's day numbers, as dateutil can read them."""
    if serial := _EXCEL_SERIAL.fullmatch(text):
        day = _EXCEL_DAY_ZERO + timedelta(days=int(serial[1]))
        return f"{day + _part_of_day(serial[2]):%F %T}" if int(serial[2] or 0) else f"{day:%F}"
    text = re.sub(r"^(\d{4})\s*[.년]\s*(\d+)\s*[.월]\s*(\d+)\s*[.일]?", r"\1-\2-\3 ", text)
    text = re.sub(r"\(?[월화수목금토일](요일|\)),?", "", text)
    text = re.sub(
        r"(\d+)시(?:\s*(\d+)분)?(?:\s*(\d+)초)?",
        lambda clock: ":".join(f"{each or 0:0>2}" for each in clock.groups()[: 3 if clock[3] else 2]),
        text,
    )
    for korean, english in (("오전", "AM"), ("오후", "PM")):
        text = re.sub(rf"{korean}\s*(\d[\d:]*)|(\d:[\d:]+)\s*{korean}", rf"\1\2 {english} ", text)
    # dateutil reads UTC+9 the POSIX way, as nine hours behind.
    return re.sub(r"(?:UTC|GMT)\s*(?=[+-]\d)", "", text)


def _part_of_day(decimals: str) -> timedelta:
    return timedelta(seconds=min(round(float(f"0.{decimals}") * 86400), 86399))


def _parse(text: str, default: datetime, day_first: bool = False) -> datetime:
    with warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        return parser.parse(text, default=default, dayfirst=day_first, tzinfos={"KST": 9 * 3600})
