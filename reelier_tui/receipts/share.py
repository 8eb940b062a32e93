"""Strips a run record down to the fields that may leave the machine."""

from collections.abc import Mapping

from reelier_tui.base.values import Json, type_name
from reelier_tui.receipts.record import Outcome, RunRecord
from reelier_tui.safety.secrets import Redactor

# An allow-list, so that a key which a later version or another tool adds stays at home until someone has thought
# about it. `failures`, `reason`, `saw` and a looped write's `item` and `args` quote results and are not on it.
_RUN = {
    "string": "skill startedAt finishedAt status skillContentSha256 id asOf",
    "number": "format number only upTo",
    "boolean": "passed partial trial",
}
_STEP = {
    "string": "title outcome server tool effect fault writeState skipCause",
    "number": "n level ms offsetMs attempts items itemsSent pages",
}
_ITEM_WRITE = {"string": "writeState"}
_CHECK = {"string": "text", "number": "line", "boolean": "ok"}
_TOTALS = {"number": "steps passed failed unchecked skipped ms llmInputTokens llmOutputTokens"}
_RECORDED = {"number": "ms tokens"}


def shareable(record_json: Mapping[str, Json]) -> dict[str, Json]:
    """A run record with no bodies, no values that checks saw and none of a server's words."""
    record = RunRecord.from_json(record_json)  # Refuses what is no run record, or a newer one.
    shared = _only(_RUN, record_json)
    if record.binds_from:
        shared["bindsFrom"] = list(record.binds_from)
    if notes := [note for note in record_json.get("notes", ()) if isinstance(note, str)]:
        shared["notes"] = notes
    if recorded := _only(_RECORDED, record_json.get("recorded", {})):
        shared["recorded"] = recorded
    shared["steps"] = [_step(step) for step in record_json["steps"]]
    shared["totals"] = _only(_TOTALS, record_json.get("totals", {}))
    # Titles and checks are the skill's own words, but a person may have typed a secret into them.
    redacted: dict[str, Json] = Redactor().value(shared)
    return redacted


def _step(step: Mapping[str, Json]) -> dict[str, Json]:
    shared = _only(_STEP, step)
    checks = [_only(_CHECK, check) for check in step.get("checks", ())]
    failed = [f"did not hold: {check.get('text', '')}" for check in checks if not check.get("ok")]
    shared["failures"] = (failed or [shared.get("fault") or "failed"]) if step["outcome"] == Outcome.FAILED else []
    if writes := [_only(_ITEM_WRITE, write) for write in step.get("itemWrites", ())]:
        shared["itemWrites"] = writes
    return shared | {"checks": checks} if checks else shared


def _only(allowed: Mapping[str, str], data: Mapping[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in data.items() if key in allowed.get(type_name(value), "").split()}
