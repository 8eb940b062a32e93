"""Adding to a step and changing its bullets: loops, conditions, checks and outputs. Moving it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json, value_at
from reelier_tui.skill.model import Effect, Output, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.tui.messages import OpenTools
from reelier_tui.tui.views.skills.trial_actions import TrialActions
from reelier_tui.tui.widgets.dialogs import Choose
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.editing.editor import Change

if TYPE_CHECKING:
    from reelier_tui.workspace.editing.each import EachComposer
    from reelier_tui.workspace.editing.outputs import Showable

_COMPOSED = ("each", "pages", "when", "until", "assert", "bind")


class StepActions(TrialActions):
    def can_change(self) -> bool:
        place = self.view.steps.current
        return bool(place and (place.location or place.label in (*_COMPOSED, "output")))

    async def do_change(self) -> None:
        place, skill = self.view.steps.current, self._editor.skill
        if place and place.location:
            self.type_argument(place.location)
        elif place and place.entry and place.label == "output":
            await self._change_columns(next(output for output in skill.outputs if output.entry == place.entry))
        elif place and place.entry and place.label in _COMPOSED:
            await self._compose(place.label, place.entry.value)
        else:
            raise ReelierError("the cursor is on nothing that is changed here")

    def do_type_value(self) -> None:
        place = self.view.steps.current
        location = place.location if place else None
        self.type_argument(location or (), replace=bool(location))

    def can_add(self) -> bool:
        return bool(self.view.step)

    can_type_value = can_when = can_add

    async def do_add(self) -> None:
        from reelier_tui.workspace.editing.composers import COMPOSERS

        step, place = self.view.step, self.view.steps.current
        location = (place.location if place else None) or ()
        around = value_at(step.args, location[:-1])
        inside = location[:-1] if all(isinstance(key, str) for key in location) else ()
        rows: list[tuple[str, str, str, Callable[[], Awaitable[None] | None]]] = [
            ("argument", "Send one more value", "", partial(self._add_argument, step, inside)),
            ("each", COMPOSERS["each"].purpose, "each", self.do_each),
            ("pages", COMPOSERS["pages"].purpose, "pages", self.do_pages),
            ("when", COMPOSERS["when"].purpose, "when", partial(self._compose, "when")),
            ("wait", COMPOSERS["until"].purpose, "wait", self.do_wait),
            ("assertion", COMPOSERS["assert"].purpose, "assertion", partial(self._compose, "assert")),
            ("bind", COMPOSERS["bind"].purpose, "bind", partial(self._compose, "bind")),
            ("output", "Show its result when the skill has run", "output", self._add_output),
        ]
        rows.append(("step", "Call a tool, and add the call to this skill", "show_tools", self._add_step))
        if isinstance(around, list):
            add = partial(self.type_argument, (*location[:-1], len(around)))
            rows.insert(0, ("item", f"One more in {argument_path(location[:-1])}", "", add))
        rows = [row for row in rows if row[0] not in ("each", "pages", "wait") or self.can(row[0])]
        options: list[Line] = [[(f"{name:<11}", "bold"), purpose] for name, purpose, _, _ in rows]
        keys = {command.name: command.keys[0] for command in self.view.commands() if command.keys}
        notes: list[Line] = [[(keys.get(command, ""), "accent bold")] for _, _, command, _ in rows]
        chosen = await self.shell.ask(Choose(f"Add to step {step.n}", options, notes=notes, searchable=True))
        if chosen and (going := rows[chosen[0]][3]()):
            await going

    def can_each(self) -> bool:
        return self.view.step.effect is not Effect.DESTRUCTIVE

    async def do_each(self) -> None:
        await self._compose_only("each")

    def can_pages(self) -> bool:
        return self.view.step.effect is Effect.READ

    can_wait = can_pages

    async def do_pages(self) -> None:
        await self._compose_only("pages")

    async def do_wait(self) -> None:
        await self._compose_only("until")

    async def do_when(self) -> None:
        place = self.view.steps.current
        await self._compose("when", place.entry.value if place and place.entry and place.label == "when" else "")

    async def do_assertion(self) -> None:
        await (super().do_assertion() if self._in_result else self._compose("assert"))

    async def do_bind(self) -> None:
        await (super().do_bind() if self._in_result else self._compose("bind"))

    async def do_output(self) -> None:
        place = self.view.steps.current
        if self._in_result:
            await super().do_output()
        else:
            await (self.do_change() if place and place.label == "output" else self._add_output())

    def can(self, name: str) -> bool:
        if name in ("assertion", "bind", "output") and not self._in_result:
            return super().can("add")
        return super().can(name)

    def do_move_up(self, by: int = -1) -> None:
        self.check_no_edit()
        n = self.view.step.n
        self._editor.review.move(n, by)
        self.saved()
        self.view.go_to_step(n + by)

    def do_move_down(self) -> None:
        self.do_move_up(1)

    @property
    def _in_result(self) -> bool:
        return self.view.pane is self.view.result

    async def _add_step(self) -> None:
        self.check_no_edit()
        await self.view.send(OpenTools())

    def _add_argument(self, step: Step, inside: tuple[str | int, ...]) -> None:
        fields = {name: one for name, one in self._parameters(step).items() if name not in step.args}
        self.type_argument(inside, fields=fields)

    def _parameters(self, step: Step) -> dict[str, Json]:
        """The schema of each argument of the step's tool, if its server was ever started by hand."""
        from reelier_tui.workspace.calling.offers import known_schema

        schema = known_schema(self.state.project, step.server, step.tool) if step.server else None
        known = schema.get("properties") if schema else None
        return known if isinstance(known, dict) else {}

    async def _compose_only(self, key: str) -> None:
        """Write a bullet that a step has at most once."""
        bullet = self.view.step.bullet(key)
        await self._compose(key, bullet.value if bullet else "")

    async def _compose(self, key: str, current: str = "") -> None:
        from reelier_tui.tui.views.skills.compose import Compose
        from reelier_tui.workspace.editing.composers import COMPOSERS
        from reelier_tui.workspace.editing.each import EachComposer
        from reelier_tui.workspace.editing.pages import PagesComposer

        skill, n = self._editor.review.skill, self.view.step.n
        composer = COMPOSERS[key](self._hand, n, current)
        if isinstance(composer, PagesComposer):
            composer.takes = self._parameters(self.view.step)
        if (text := await self.shell.ask(Compose(composer, self.shell.tasks))) is None:
            return
        if isinstance(composer, EachComposer) and not await self._choose_swaps(composer, text):
            return
        self._unchanged(skill)
        label = f"{'change' if current and text else 'add' if text else 'remove'} {key}"
        self._editor.make(Change(label, n, partial(composer.edited, text=text)))
        self.saved()
        self.view.go_to_step(n, key)
        if key in ("each", "pages") and text:
            key_of = self.shell.keymap.key
            more = (
                f"{key_of('show_tools')} adds a step for its items" if key == "pages" else f"{key_of('replay')} replays"
            )
            self.shell.tell(
                f"{key_of('send')} sends step {n}, {key_of('output')} makes its result an output, and {more}."
            )

    async def _choose_swaps(self, composer: "EachComposer", text: str) -> bool:
        """Ask which arguments become the item's fields. False if the question is dismissed."""
        if not (swaps := composer.swaps(text)):
            return True
        hole = composer.hand.hole
        options: list[Line] = [
            [(f"{one.argument}: ", "key"), one.old, (" → ", "dim"), (hole(one.expression), "accent")] for one in swaps
        ]
        lines = [["These look like fields of the item. Those that are ticked change with each call."]]
        likely = [index for index, swap in enumerate(swaps) if swap.likely]
        notes: list[Line] = [[(swap.why, "dim")] for swap in swaps]
        ticked = await self.shell.ask(Choose("Use the item's fields", options, lines, ticked=likely, notes=notes))
        composer.chosen = [swaps[index] for index in ticked or ()]
        return ticked is not None

    async def _add_output(self) -> None:
        from reelier_tui.workspace.editing.outputs import showables

        n, skill = self.view.step.n, self._editor.skill
        if not (found := showables(self._hand, n)):
            raise ReelierError(f"no result of step {n} is at hand", remedy=f"{self.shell.keymap.key('send')} sends it.")
        options: list[Line] = [[(one.name, "bold"), (one.bind.removeprefix(one.name), "dim")] for one in found]
        notes: list[Line] = [[(_size(one, self.view.step), "dim")] for one in found]
        if chosen := [0] if len(found) == 1 else await self.shell.ask(Choose("Output what?", options, notes=notes)):
            shown = found[chosen[0]]
            declared = next((output.fields for output in skill.outputs if output.name == shown.name), ())
            await self._pick_columns(shown, declared)

    async def _change_columns(self, output: Output) -> None:
        from reelier_tui.workspace.editing.outputs import shown_by

        if not (shown := shown_by(self._hand, output)).columns and not output.fields:
            raise ReelierError(f"{output.name} has no fields to choose from")
        await self._pick_columns(shown, output.fields)

    async def _pick_columns(self, shown: "Showable", declared: tuple[str, ...]) -> None:
        from reelier_tui.workspace.editing.completion import noted

        skill, samples, name = self._editor.review.skill, shown.columns, shown.name.partition(" ")[0]
        columns = list(dict.fromkeys([*declared, *samples]))
        ticked: list[int] | None = []
        if columns[1:] or declared:
            notes: list[Line] = [
                [(noted(one, samples[one]), "dim") if one in samples else ("not in the rows at hand", "warn")]
                for one in columns
            ]
            lines = [["Tick the columns to show. With none ticked, it shows them all."]]
            options, before = [[column] for column in columns], range(len(declared))
            ticked = await self.shell.ask(Choose(f"Columns of {name}", options, lines, ticked=before, notes=notes))
        if ticked is not None and self._unchanged(skill):
            fields = [columns[index] for index in ticked]
            self._editor.make(Change(f"output {name}", 0, partial(shown.declared, fields=fields)))
            self.saved()
            self.shell.tell(f"{name} is an output. {self.shell.keymap.key('replay')} replays the skill and shows it.")
            # The notice takes a line from the panes.
            self.view.call_after_refresh(self.view.steps.reveal_output, name)


def _size(shown: "Showable", step: Step) -> str:
    if not step.each:
        return plural(len(shown.rows), "row")
    return f"a row for each {step.each.item}" if shown.is_whole else f"those of every {step.each.item}"
