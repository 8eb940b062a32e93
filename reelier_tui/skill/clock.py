"""Dates and times for holes, from one clock reading."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from reelier_tui.base.errors import ReelierError

DATE_BASES = ("today", "week_start", "month_start")
TIME_BASES = ("now", "last_success")
BASES = DATE_BASES + TIME_BASES

Offset = tuple[int, str]
"""A signed amount and its unit: m, h, d, w or mo."""

_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 10080}


@dataclass(frozen=True)
class Clock:
    now: datetime
    zone: tzinfo = UTC
    last_success: datetime | None = None

    def moment(self, base: str, offsets: tuple[Offset, ...] = ()) -> datetime:
        """Days, weeks and months move on the zone's calendar, so midnight stays midnight when the clocks change."""
        try:
            moment = self._start(base)
            for amount, unit in offsets:
                if unit == "mo":
                    moment = _add_months(moment, amount)
                elif unit in "mh" and base in TIME_BASES:
                    moment = (moment.astimezone(UTC) + timedelta(minutes=amount * _MINUTES[unit])).astimezone(self.zone)
                else:
                    moment += timedelta(minutes=amount * _MINUTES[unit])
            return moment.astimezone(UTC).astimezone(self.zone)
        except (OverflowError, ValueError):
            raise ReelierError(f"the offset takes {base} out of the calendar") from None

    def _start(self, base: str) -> datetime:
        if base == "last_success":
            if self.last_success is None:
                raise ReelierError(
                    "this skill has no passing run yet, so last_success has no value",
                    remedy="Give the first one with --var last_success=2026-01-31T09:00:00Z.",
                )
            return self.last_success.astimezone(self.zone)
        now = self.now.astimezone(self.zone)
        if base == "now":
            return now
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
        if base == "week_start":
            return midnight - timedelta(days=midnight.weekday())
        return midnight.replace(day=1) if base == "month_start" else midnight


def zone_named(name: str) -> tzinfo:
    if name.upper() in ("", "UTC", "Z"):
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ReelierError(f"{name!r} is not a time zone", remedy="Use an IANA name such as Europe/Berlin.") from None


def read_time(text: str, zone: tzinfo = UTC) -> datetime:
    """An ISO date or time as a person gives it. One without an offset is in `zone`."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ReelierError(
            f"{text!r} is not a date or time", remedy="Write it as 2026-01-31 or 2026-01-31T09:00:00Z."
        ) from None


def iso(moment: datetime, timespec: str = "seconds") -> str:
    return moment.isoformat(timespec=timespec).replace("+00:00", "Z")


def _add_months(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    first = moment.replace(year=year, month=month + 1, day=1)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return first.replace(day=min(moment.day, last.day))
