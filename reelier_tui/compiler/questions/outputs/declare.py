"""Turns the planned outputs into binds and bullets, with names that the skill does not use."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import bound
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.compiler.questions.outputs.plan import Shown, name_for, plan
from reelier_tui.compiler.questions.outputs.rows import PICKED
from reelier_tui.skill.model import Output


class Declared(NamedTuple):
    """One bullet under `## Output`."""

    shown: Shown
    bind: str
    bullets: tuple[Bullet, ...]
    path: str = ""
    """What follows the bind's name."""
    name: str = ""
    columns: tuple[str, ...] = ()
    picked_from: str = ""
    """The bind of the list from which its selector takes a value."""

    @property
    def head(self) -> str:
        return f"{self.name or self.bind} = {self.bind}{self.path}" if self.path else self.bind

    @property
    def text(self) -> str:
        return self.head + (f": {', '.join(self.columns)}" if self.columns else "")

    def selecting(self, selector: str) -> "Declared":
        listing = self.shown.listing
        if listing and selector and not self.shown.rows.is_per_call:
            selector = listing.path("", selector)
        return self._replace(path=selector.replace(PICKED, self.picked_from) if self.picked_from else selector)

    def is_written_as(self, output: Output) -> bool:
        return (output.source.path, output.fields) == (self.bind + self.path, self.columns)


def declared(context: Context) -> list[Declared]:
    """The outputs that the compiler would write for the skill's steps as they stand."""
    return context.cached("outputs", lambda: list(_declared(context, Claims(context.skill))))


def _declared(context: Context, claims: Claims) -> Iterator[Declared]:
    for shown in plan(context):
        for step in shown.run.steps:
            if shown.listing and shown.expression.startswith("all "):
                name, bullets = bound(context, claims, replace(shown.listing, step=step.n))
            elif name := context.bound_as(step.n, shown.expression) or "":
                bullets = ()
            else:
                name = claims.claim_name((step.n, shown.expression), name_for(shown))
                bullets = (Bullet(step.n, "bind", f"{name} = {shown.expression}"),)
            other, needed = bound(context, claims, shown.rows.picked_from) if shown.rows.picked_from else ("", ())
            whole = Declared(shown, name, (*needed, *bullets), picked_from=other)
            for figure in shown.figures:
                label = claims.claim_name((step.n, figure.path), [figure.name, f"{name}_{figure.name}"])
                yield whole.selecting(figure.path)._replace(name=label)
            if not shown.figures_only:
                # A loop's plain values stand in a column with the output's name.
                is_plain = shown.columns and not any(isinstance(value, dict) for value in shown.values)
                columns = (*shown.columns, name) if is_plain else shown.columns
                yield whole.selecting(shown.rows.selector)._replace(columns=columns)
