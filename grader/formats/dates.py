"""Dates and times as people and spreadsheets write them."""

import re
import warnings
from datetime import datetime, timedelta

from dateutil import parser

_START = datetime(1904, 1, 1)
_END = datetime(1908, 12, 31, 23, 59, 59, 999999)


def read_time(text: str, *, end: bool = False) -> datetime:
    """Raises `ValueError` rather than guess. With `end`, a bare day or minute lasts to its last moment."""
    plain = re.sub(r"^(\d{4})\s*[.년]\s*(\d+)\s*[.월]\s*(\d+)\s*[.일]?", r"\1-\2-\3 ", text.strip())
    plain = re.sub(r"\(?[월화수목금토일](요일|\)),?", "", plain)
    plain = re.sub(r"(\d+)시\s*(\d+)분", r"\1:\2", plain)
    plain = re.sub(r"오전\s*([\d:]+)", r"\1 AM", re.sub(r"오후\s*([\d:]+)", r"\1 PM", plain))
    # dateutil reads UTC+9 the POSIX way, as nine hours behind.
    plain = re.sub(r"(?:UTC|GMT)\s*(?=[+-]\d)", "", plain)
    plain, end_of_day = re.subn(r"(?<=[ T])24:00(:00)?", "23:59:59", plain)
    day_first = not re.match(r"\d{4}", plain)
    try:
        first, last = _parse(plain, _START), _parse(plain, _END)
        swapped = _parse(plain, _START, day_first)
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise ValueError(f"`{text}` is not a time; write it like 2026-04-12 23:59") from None
    if first.date() != last.date() or str(first.year) not in plain:
        raise ValueError(f"`{text}` is not a whole date; write it like 2026-04-12 23:59")
    if swapped != first:
        raise ValueError(f"`{text}` could be day or month first; write it like 2026-04-12 23:59")
    if not end or end_of_day:
        return first
    # "5 PM" names a minute too, not the hour that follows.
    return last if first.hour != last.hour else last.replace(minute=first.minute)


def read_extension(text: str) -> timedelta | datetime:
    """A number of days, or a deadline of the student's own."""
    if text.strip().casefold() in ("", "-", "no", "none", "없음"):
        return timedelta()
    if days := re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?)\s*(?:d|days?|일)?", text.strip(), re.IGNORECASE):
        return timedelta(days=float(days[1].replace(",", ".")))
    try:
        return read_time(text, end=True)
    except ValueError as error:
        raise ValueError(f"an extension is a number of days or a deadline, and {error}") from None


def _parse(text: str, default: datetime, day_first: bool = False) -> datetime:
    with warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        return parser.parse(text, default=default, dayfirst=day_first, tzinfos={"KST": 9 * 3600})
