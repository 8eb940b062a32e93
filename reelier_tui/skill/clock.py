"""Dates and times for holes, from one clock reading."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from reelier_tui.base.errors import MissingInput, ReelierError

DATE_BASES = ("today", "week_start", "month_start", "quarter_start", "year_start")
TIME_BASES = ("now", "last_success")
BASES = DATE_BASES + TIME_BASES

Offset = tuple[int, str]
"""A signed amount and its unit: s, m, h, d, w or mo."""

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MONTHS = {"month_start": 1, "quarter_start": 3, "year_start": 12}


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
                elif unit in "smh" and base in TIME_BASES:
                    moment = (moment.astimezone(UTC) + timedelta(seconds=amount * _SECONDS[unit])).astimezone(self.zone)
                else:
                    moment += timedelta(seconds=amount * _SECONDS[unit])
            return moment.astimezone(UTC).astimezone(self.zone)
        except (OverflowError, ValueError):
            raise ReelierError(f"the offset takes {base} out of the calendar") from None

    def _start(self, base: str) -> datetime:
        if base == "last_success":
            if self.last_success is None:
                raise MissingInput(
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
        if base in _MONTHS:
            return midnight.replace(month=now.month - (now.month - 1) % _MONTHS[base], day=1)
        return midnight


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
