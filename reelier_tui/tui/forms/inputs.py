"""The dialog of a skill's inputs, each with its recorded value and the calls that it goes into."""

import re

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import dump_json
from reelier_tui.skill.model import Effect
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.forms.dialog import FormDialog
from reelier_tui.tui.forms.layout import NOTE_INDENT
from reelier_tui.tui.widgets.lines import Line, marked
from reelier_tui.workspace.forms.entry import Entry, Presence
from reelier_tui.workspace.forms.inputs import InputsDraft, Use
from reelier_tui.workspace.forms.secrets import is_secret

_MOST_USES = 3
_LONGEST_CALL = 600


class InputsDialog(FormDialog):
    def __init__(self, draft: InputsDraft, *, verb: str, says: str = "") -> None:
        super().__init__(f"Inputs of {draft.run.skill.name}", draft, [[(says, "dim")]] if says else (), verb=verb)
        self._inputs = draft
        self.form.notes = self._notes

    def _notes(self, entry: Entry) -> list[Line]:
        lines: list[Line] = []
        if (recorded := self._inputs.recorded.get(entry.name)) is not None and not is_secret(entry):
            lines.append([("recorded".ljust(NOTE_INDENT), "dim"), one_line(recorded, _LONGEST_CALL)])
        uses = self._inputs.uses(entry.name)
        typed = entry.text.value if entry.presence is Presence.GIVEN else ""
        lines += [_call(use, typed) for use in uses[:_MOST_USES]]
        if others := uses[_MOST_USES:]:
            writes = sum(use.step.effect is not Effect.READ for use in others)
            lines.append(
                [(f"and {plural(len(others), 'more step')}", "dim"), (f", {writes} writing" * bool(writes), "warn")]
            )
        return lines


def _call(use: Use, typed: str) -> Line:
    step, text = use.step, one_line(dump_json(use.args, spaced=True), _LONGEST_CALL)
    effect = {Effect.READ: ("", ""), Effect.WRITE: ("write ", "warn")}.get(step.effect, ("destructive ", "bad"))
    spelt = re.escape(dump_json(typed[:_LONGEST_CALL])[1:-1])
    found = re.search(rf'(?<![^\W_]){spelt}(?![^\W_]|\w*": )', text) if typed else None
    args = marked(text, [found.span()], "dim", "string") if found else with_holes(text, "dim")
    return [(f"step {step.n}".ljust(NOTE_INDENT), "dim"), effect, f"{step.tool} ", *args]
