"""Writes a step's `each`: the lists that it could loop over, and the arguments that become the item's fields."""

import re
from collections.abc import Sequence
from contextlib import suppress

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import leaves
from reelier_tui.compiler.analysis.heuristics import singular
from reelier_tui.compiler.analysis.naming import Namer
from reelier_tui.compiler.questions.paging.parameters import page_size
from reelier_tui.skill.bullets.each import ONE_AT_A_TIME
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import holes_in, rename_in_holes
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paging.own_list import own_list
from reelier_tui.skill.paging.signs import more_follow, signs_of
from reelier_tui.workspace.editing.at_hand import KnownList
from reelier_tui.workspace.editing.composer import Composer, Offer
from reelier_tui.workspace.editing.item_fields import Swap, swaps
from reelier_tui.workspace.step_trial import Consequence

_USUAL_MAX = 20
_HEAD = re.compile(rf"({NAME})\s+in\s+(.*)")


class EachComposer(Composer):
    key = "each"
    purpose = "Call it once for each item of a list"
    form = "item in list, then , max 20 or , one at a time"

    chosen: Sequence[Swap] | None = None
    """The swaps to make. With None, the likely ones."""

    def suggested(self) -> list[Offer]:
        scope, ranked = self.hand.trial(self.n).before, []
        in_turn = self.hand.skill.goes_one_at_a_time(self.step)
        for known in self.hand.lists_before(self.n):
            item = self._item_name(known)
            likely = [swap for swap in swaps(self.step, item, known.items, scope) if swap.likely]
            limit = f", max {max(_USUAL_MAX, len(known.items))}" * (self.step.effect is not Effect.READ)
            limit += ONE_AT_A_TIME * in_turn
            note = f"{plural(len(known.items), 'item')} from {known.origin}"
            note += f", with {likely[0].argument}" if likely else ""
            is_plain = not any(isinstance(one, dict) for one in known.items[:1])
            ranked.append(
                ((not likely, not known.items, is_plain, known.nested), Offer(f"{item} in {known.path}{limit}", note))
            )
        return [offer for _, offer in sorted(ranked, key=lambda pair: pair[0])]

    def swaps(self, text: str) -> list[Swap]:
        """The arguments that could become fields of this loop's item."""
        return self._swaps(super().edited(self.hand.skill, text))

    def edited(self, skill: Skill, text: str) -> Skill:
        looped = super().edited(skill, text)
        draft = Draft(looped)
        for swap in [one for one in self._swaps(looped) if one.likely] if self.chosen is None else self.chosen:
            if swap.span:
                draft.substitute(self.n, swap.location, *swap.span, self.hand.hole(swap.expression))
                continue
            draft.set_argument(self.n, swap.location, self.hand.hole(swap.expression))
            for bullet in looped.step(self.n).section.bullets:
                if (bullet.key, bullet.value) == ("open", swap.argument):
                    draft.remove(bullet)
        return _without_orphans(looped, draft.done())

    def support(self, draft: Draft, text: str) -> None:
        step, head = draft.skill.step(self.n), _HEAD.match(text)
        if head:
            self.bind_list(draft, head[2])
        if not step.each or (head and head[1] == step.each.item):
            return
        old = step.each.item
        for bullet in step.section.bullets:
            if bullet.key == "when" and not text and re.match(rf"{old}\b", bullet.value):
                draft.remove(bullet)
            elif head and bullet.key in ("when", "assert", "bind"):
                value = re.sub(rf"^{old}\b", head[1], bullet.value) if bullet.key == "when" else bullet.value
                draft.replace(bullet, rename_in_holes(value, old, head[1]))
        for location, leaf in leaves(step.args):
            if head and isinstance(leaf, str) and (renamed := rename_in_holes(leaf, old, head[1])) != leaf:
                draft.set_argument(self.n, location, renamed)

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        step, found = edited.step(self.n), self.calls(edited)
        assert step.each
        if all(hole.name != step.each.item for hole in holes_in(step.args)):
            found.append(Consequence("", f"no argument uses {step.each.item} yet, so all calls are alike", failed=True))
        if (source := edited.sources[self.n].get(step.each.items)) and (why := self._goes_on(edited.step(source))):
            found.append(Consequence("", f"step {source} reads one page, and {why}: give it pages", failed=True))
        if not self.step.each:
            uses = ((n, name) for n, own in edited.sources.items() for name, at in own.items() if at == self.n)
            found += [Consequence("", f"step {n} uses {name}, which becomes a list", failed=True) for n, name in uses]
        return found

    def _goes_on(self, source: Step) -> str:
        """What shows that a step without `pages` gets only the start of its list, or "" if nothing does."""
        if source.pages or not (first := self.hand.first_result(source.n)):
            return ""
        read = own_list(source.binds, first, self.hand.trial(source.n).before)
        if not (items := read(first) if read else None):
            return ""
        signs = signs_of(first, items)
        is_full = len(items) == page_size(source.args, "") and not (signs.says_last or signs.total)
        return more_follow(signs, len(items)) or ("that page is full" if is_full else "")

    def _swaps(self, looped: Skill) -> list[Swap]:
        step, scope = looped.step(self.n), self.hand.trial(self.n, looped).before
        with suppress(ReelierError):
            if step.each and all(hole.name != step.each.item for hole in holes_in(step.args)):
                return swaps(step, step.each.item, scope.items(step.each.source), scope)
        return []

    def _item_name(self, known: KnownList) -> str:
        """The list's name in the singular. Loops of different steps may share it."""
        name = singular(re.sub(r"_list$|_\d+$", "", known.name))
        if any(step.each and step.each.item == name for step in self.hand.skill.steps):
            return name
        return Namer(self.hand.skill).claim([name] * (name != known.name) + ["item"])


def _without_orphans(before: Skill, after: Skill) -> Skill:
    """Take out the binds that only fed what is now the item's field. One could fail on a day with no items."""

    def used(skill: Skill) -> set[str]:
        return {hole.name for step in skill.steps for hole in step.holes} | {o.source.name for o in skill.outputs}

    orphans, draft = used(before) - used(after), Draft(after)
    for step in after.steps:
        lines = {bind.line for bind in step.binds if bind.name in orphans}
        for bullet in (bullet for bullet in step.section.bullets if bullet.line in lines):
            draft.remove(bullet)
    return draft.done() if orphans else after
