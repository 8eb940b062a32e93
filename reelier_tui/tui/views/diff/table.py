"""The list of a report: each drift, and then the steps that have none."""

from collections.abc import Sequence

from reelier_tui.base.contrast import cut_pair
from reelier_tui.base.text import one_line
from reelier_tui.drift.verdict import OWN_BASELINE, Verdict
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.widgets.lines import Line, Span, cells, distinct, fit
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.comparing import GLYPHS, Report, StepDiff
from reelier_tui.workspace.settling.drifts import Drift, DriftKind, by_cause, drifts_of

Item = Drift | StepDiff

_NUMBER = 5
_GAP = 2
_MARKS = {DriftKind.CHECK: ("✗", "bad"), DriftKind.FAILURE: ("✗", "bad"), DriftKind.IGNORED: ("○", "dim")}


def entry_of(item: Item) -> StepDiff:
    return item.entry if isinstance(item, Drift) else item


def counts(item: Item | None) -> bool:
    """Whether an item is a drift that is not ignored."""
    return isinstance(item, Drift) and item.kind is not DriftKind.IGNORED


def items_of(report: Report) -> list[Item]:
    drifts = by_cause(drifts_of(report))
    told = {id(drift.entry) for drift in drifts}
    return [*drifts, *(entry for entry in report.entries if id(entry) not in told)]


def sentence(item: Item) -> str:
    """All that a row stands for, in words."""
    entry = entry_of(item)
    if isinstance(item, Drift):
        why = item.why + (", which is ignored" if item.kind is DriftKind.IGNORED else "")
    else:
        why = _state(entry)
    return Redactor().text(f"{f'step {entry.n}' if entry.n else entry.title}: {why}")


class DriftTable(Rows[Item]):
    def __init__(self) -> None:
        super().__init__("drifts", self._row, header=self._header)
        self._columns: tuple[Sequence[Item], int, list[int], dict[str, str]] | None = None

    def text_of(self, item: Item) -> str:
        return f"{entry_of(item).title} {entry_of(item).verdict} {sentence(item)}"

    def _laid(self, width: int) -> tuple[list[int], dict[str, str]]:
        """The widths of the step, path and was columns, and each title and path as it is cut."""
        if self._columns is None or self._columns[0] is not self.items or self._columns[1] != width:
            drifts = [item for item in self.items if isinstance(item, Drift)]
            titles = list({entry_of(item).title: 0 for item in self.items})
            paths, old = list({drift.path: 0 for drift in drifts}), [drift.was for drift in drifts]
            wanted = [max(map(cells, [*texts, "STEP"])) for texts in (titles, paths, old, [d.now for d in drifts])]
            # A step without a drift tells its verdict in the room of the other columns.
            wanted[0] = min(wanted[0], width * 2 // 5)
            widths = _shared(wanted if drifts else [wanted[0], 60], width - _NUMBER - 3 * _GAP)
            hidden = [Redactor().text(one_line(title)) for title in titles]
            names = {f"step {one}": cut for one, cut in zip(titles, distinct(hidden, widths[0]), strict=True)}
            names |= dict(zip(paths, distinct(paths, widths[1]), strict=True))
            self._columns = self.items, width, widths, names
        return self._columns[2:]

    def _header(self, width: int) -> Line:
        widths, _ = self._laid(width)
        names = ("STEP", "PATH", "WAS", "NOW") if len(widths) > 2 else ("STEP", "VERDICT")
        named = "".join(name.ljust(room + _GAP) for name, room in zip(names, widths, strict=True))
        return [" " * _NUMBER, named.rstrip()]

    def _row(self, item: Item, width: int) -> list[Line]:
        (widths, names), entry = self._laid(width), entry_of(item)
        same = entry.verdict is Verdict.SAME
        glyph, role = GLYPHS[entry.verdict], "good" if same else "dim"
        if isinstance(item, Drift):
            glyph, role = _MARKS.get(item.kind, ("≠", "warn"))
        lead: list[Span] = [(glyph, f"{role} bold"), (f" {entry.n or '+':>2} ", "dim")]
        lead += fit([(names[f"step {entry.title}"], "bold" if counts(item) else "")], widths[0] + _GAP)
        if not isinstance(item, Drift):
            return [[*lead, (Redactor().text(one_line(_state(entry))), "dim")]]
        was, now = (Redactor().text(text) for text in (item.was, item.now))
        if cells(was) > widths[2] or cells(now) > widths[3]:
            was, now = cut_pair(was, now, widths[2])[0], cut_pair(was, now, widths[3])[1]
        now += " (ignored)" * (item.kind is DriftKind.IGNORED)
        path = fit([(names[item.path], "key" if item.change or item.check else "dim")], widths[1] + _GAP)
        return [[*lead, *path, *fit([was], widths[2]), " " * _GAP, (now, role)]]


def _state(entry: StepDiff) -> str:
    if entry.verdict is Verdict.SAME:
        return f"same: {entry.why}" if entry.why else "same"
    if "the baseline" in entry.why or "no baseline" in entry.why:
        return "no baseline yet: its first passing run or a freeze gives it one"
    if entry.why.startswith("skipped"):
        return entry.why
    return "this run is its baseline now" if entry.why == OWN_BASELINE else f"not compared: {entry.why}"


def _shared(wanted: list[int], room: int) -> list[int]:
    """Widths that fit the room: the widest columns give way first."""
    most = next((most for most in range(min(room, max(wanted)), 4, -1) if sum(min(most, w) for w in wanted) <= room), 4)
    return [min(most, one) for one in wanted]
