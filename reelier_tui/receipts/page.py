"""A signed receipt as one HTML page that runs no script and loads nothing.

The page follows from the receipt that it embeds and from nothing else. `verify` draws it again and compares, which is
how it knows that what a reader sees is what was signed. So whatever is added to the page must follow from a key
that older receipts lack.
"""

import html
import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from string import Template

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration, printable
from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, Status, StepRecord, Write
from reelier_tui.receipts.share import shareable
from reelier_tui.receipts.wording import CAVEAT, GLYPHS, WRITE_GLYPHS, remarks, step_remarks
from reelier_tui.skill.digest import digest
from reelier_tui.skill.model import Effect

_EFFECTS = {effect.value: effect.label for effect in Effect}
_FAULTS = {
    "check": "a check did not hold",
    "contract": "the tool needs an argument that the step lacks",
    "manifest": "the tool's schema has changed",
    "each": "its list could not be gone through",
    "pages": "its pages could not be read to the end",
    "when": "its condition could not be decided",
    "old binds": "the values of an earlier run could not be used",
}
"""Those whose one word would tell a stranger nothing."""
_SKIPS: dict[str, str] = {
    SkipCause.GATE: "the run was not allowed to send it",
    SkipCause.UNCONFIRMED: "nobody confirmed it",
    SkipCause.NEEDS: "it needs a step that failed or was skipped",
    SkipCause.WHEN: "a condition of the skill was not met",
    SkipCause.HALTED: "the run stopped at a failure",
    SkipCause.DOUBT: "an earlier write may have happened",
    SkipCause.NOT_CHOSEN: "the run was not asked for it",
    SkipCause.ENDED: "the run ended before it",
}
_WRITE_TONES: dict[Write | None, str] = {Write.SENT: "passed", Write.MAY_HAVE_HAPPENED: "failed", None: "skipped"}


def address(receipt: Mapping[str, Json]) -> str:
    """The receipt's file name, derived from the digest of its record and signature."""
    signed = digest([receipt["record"], receipt["signature"]])
    return f"receipt-{signed.removeprefix('sha256:')[:32]}"


def page(receipt: Mapping[str, Json]) -> str:
    record = RunRecord.from_json(shareable(receipt["record"]))
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        skill=_text(record.skill),
        status=record.status,
        glyph=GLYPHS[record.status],
        headline=_headline(record),
        run=f"Run {record.number}" if record.number else "Run",
        started=record.started.isoformat(sep=" ", timespec="seconds").replace("+00:00", " UTC"),
        counts="".join(_count(record, outcome) for outcome in Outcome),
        time=duration(record.ms),
        recorded_time="unknown" if record.recorded_ms is None else duration(record.recorded_ms),
        recorded_tokens="unknown" if record.recorded_tokens is None else f"{record.recorded_tokens:,}",
        remarks="".join(f"<li>{_text(remark)}</li>" for remark in remarks(record)),
        steps="\n".join(_step(step, start, total) for step, start, total in _timeline(record)),
        key_id=_text(receipt["signature"]["keyId"]),
        digest=digest(receipt["record"]),
        skill_digest=f"sha256:{_text(record.sha256)}" if record.sha256 else "unknown",
        address=address(receipt),
        caveat=CAVEAT,
        # With no `<` in it, nothing in the JSON can end its element.
        receipt=dump_json(receipt).replace("<", "\\u003c"),
    )


def embedded_receipt(text: str) -> str:
    if not (found := re.search(r'<script type="application/json" id="receipt">([^<]*)</script>', text)):
        raise ReelierError("this page holds no signed receipt", remedy="Verify the JSON file that came with it.")
    return found[1]


def _text(text: str) -> str:
    return html.escape(printable(text))


def _headline(record: RunRecord) -> str:
    if failed := next((step for step in record.steps if step.outcome is Outcome.FAILED), None):
        link = f'<a href="#step-{failed.n}"><bdi>{_text(failed.title)}</bdi></a>'
        return f"Step {failed.n} of {len(record.steps)} failed: {link}"
    if record.status is not Status.PASSED:
        return "The run did not finish, so it shows nothing either way."
    ran = len(record.steps) - record.count(Outcome.SKIPPED)
    steps = f"{ran} of {len(record.steps)} steps ran" if ran < len(record.steps) else "Every step ran"
    if any(step.skip == SkipCause.NOT_CHOSEN for step in record.steps):
        steps = f"A partial run: {steps}"
    return f"{steps}, and every check held." if record.count(Outcome.PASSED) else f"{steps}, but nothing was asserted."


def _count(record: RunRecord, outcome: Outcome) -> str:
    count = record.count(outcome)
    return f'<div class="{outcome if count else "none"}"><dt>{outcome}</dt><dd>{count}</dd></div>'


def _timeline(record: RunRecord) -> list[tuple[StepRecord, float, float]]:
    """Each step with its start time and the run's length. Steps with no offset, as npm's have, follow each other."""
    starts, end = [], 0.0
    for step in record.steps:
        starts.append(step.offset_ms or end)
        end = max(end, starts[-1] + step.ms)
    return [(step, start, end or 1) for step, start in zip(record.steps, starts, strict=True)]


def _step(step: StepRecord, start: float, total: float) -> str:
    call = " › ".join(_text(part) for part in (step.server, step.tool) if part)
    tags = [_EFFECTS.get(step.effect, step.effect), *step_remarks(step)]
    about = "".join(f'<span class="tag">{_text(tag)}</span>' for tag in tags if tag)
    checks = "".join(
        f'<li class="{"passed" if check.ok else "failed"}"><b>{"✓" if check.ok else "✗"}</b>'
        f"<code>{_text(check.text)}</code></li>"
        for check in step.checks
    )
    fault = _FAULTS.get(step.fault, step.fault) or _SKIPS.get(step.skip, step.skip)
    timing = ""
    if step.outcome is not Outcome.SKIPPED:
        bar = f"margin-left:{min(start / total, 0.98):.1%};width:{step.ms / total:.1%}"
        timing = f' · {duration(step.ms)}<span class="track"><i style="{bar}"></i></span>'
    return (
        f'<li class="step {step.outcome}" id="step-{step.n}">'
        f'<span class="mark" aria-hidden="true">{GLYPHS[step.outcome]}</span>'
        f'<div class="what"><h3><span class="n">{step.n}</span><bdi>{_text(step.title)}</bdi></h3>'
        f'<p class="call"><code>{call}</code>{about}</p><p class="fault">{_text(fault)}</p>'
        f'<ul class="checks">{checks}</ul>{_item_writes(step)}</div>'
        f'<div class="when"><b>{step.outcome}</b>{timing}</div></li>'
    )


def _item_writes(step: StepRecord) -> str:
    """The states of a looped write's items, by position, with a row for each stretch that shares one."""
    rows, first = [], 1
    for write, stretch in groupby(step.item_writes, lambda item: item.write):
        items = list(stretch)
        last, state = first + len(items) - 1, items[0].state
        which = f"Item {first:,}" if first == last else f"Items {first:,} to {last:,}"
        rows.append(f'<li class="{_WRITE_TONES[write]}"><b>{WRITE_GLYPHS[state]}</b>{which}: {state}</li>')
        first = last + 1
    return f'<ul class="checks">{"".join(rows)}</ul>' if rows else ""
