"""The rubric's `late` block: when work is due, and what lateness costs."""

import math
import re
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from grader.formats.dates import is_date_only, read_extension, read_time
from grader.model.messages import msg, nmsg
from grader.model.result import Penalty

DAY = timedelta(days=1)
# Points, or a share of the points earned such as "10%".
Amount = float | str


class LatePolicy(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    deadline: str
    time_zone: str
    grace_minutes: int = 0
    penalty_a_day: Amount
    cap: Amount = "100%"
    counts: Literal["last_on_time", "last", "best"] = "last_on_time"  # of a student's versions

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                msg("`{time_zone}` is not a time zone; write one like Asia/Seoul", time_zone=self.time_zone)
            ) from None
        if self.grace_minutes < 0:
            raise ValueError(msg("grace_minutes can't be negative"))
        self.due()
        _points(self.penalty_a_day, 0)
        _points(self.cap, 0)

    def local(self, time: datetime) -> datetime:
        """In the course's zone, which is also what a time without a zone is taken to be in."""
        zone = ZoneInfo(self.time_zone)
        return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)

    def due(self, extension: str = "") -> datetime:
        granted = read_extension(extension)
        return self.local(
            granted if isinstance(granted, datetime) else read_time(self.deadline, end=True) + granted
        )

    def days_late(self, submitted_at: datetime, extension: str = "") -> int:
        """Every day begun counts. The grace is granted on each of them, but not to a bare date."""
        if is_date_only(submitted_at):
            return max(0, (submitted_at.date() - self.due(extension).date()).days)
        overdue = self.local(submitted_at) - self.due(extension)  # on the wall clock, as both are in one zone
        return max(0, math.ceil((overdue - timedelta(minutes=self.grace_minutes)) / DAY))

    def penalty(self, earned: float, submitted_at: datetime, extension: str = "") -> Penalty | None:
        days = self.days_late(submitted_at, extension)
        if not days:
            return None
        points = min(days * _points(self.penalty_a_day, earned), _points(self.cap, earned))
        reason = nmsg(
            "{count} day late: handed in {submitted}, due {due}.",
            "{count} days late: handed in {submitted}, due {due}.",
            count=days,
            submitted=self.shown(submitted_at),
            due=self.shown_due(extension),
        )
        return Penalty(round(points, 2), reason)

    def shown(self, time: datetime) -> str:
        return f"{time:%Y-%m-%d}" if is_date_only(time) else f"{self.local(time):%Y-%m-%d %H:%M}"

    def shown_due(self, extension: str = "") -> str:
        return f"{self.due(extension):%Y-%m-%d %H:%M %Z}"


def _points(amount: Amount, earned: float) -> float:
    written = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(%?)", str(amount).strip())
    if not written:
        raise ValueError(
            msg(
                "`{amount}` is not a penalty; write points, such as 10, or a share, such as 10%",
                amount=amount,
            )
        )
    return float(written[1]) * (earned / 100 if written[2] else 1)
