"""Decides which of a task's reads a skill shows, and how."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_option_key, key_words, synonyms
from reelier_tui.compiler.analysis.naming import plural_name, snake
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, selected
from reelier_tui.compiler.questions.outputs.columns import (
    Asking,
    by_column,
    cells_of,
    columns_for,
    identity,
    is_small_and_flat,
    reported,
    requested,
)
from reelier_tui.compiler.questions.outputs.figures import COMPUTES, COUNTS, Figure, figures_for
from reelier_tui.compiler.questions.outputs.lines import lines_for
from reelier_tui.compiler.questions.outputs.order import sort_for
from reelier_tui.compiler.questions.outputs.per_call import top_of_each_call
from reelier_tui.compiler.questions.outputs.picked import of_picked_item
from reelier_tui.compiler.questions.outputs.report import Report, amount, is_telling, spellings, words_of
from reelier_tui.compiler.questions.outputs.rows import Rows, named_rows, rows_for
from reelier_tui.compiler.questions.outputs.runs import Run, runs_by_task, used_items
from reelier_tui.skill.language.tree import holes_within
from reelier_tui.skill.paths import path_text

_LINKS = ("html_url", "web_url", "permalink", "link", "url")
_TOTALS = frozenset({"total", "count"})
_LONGEST_NOTICE = 500
_LONGEST_REQUEST = 600
_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class Shown:
    """One thing that the skill prints, from each step of a run."""

    run: Run
    expression: str
    """The right side of the bind."""
    values: list[Json]
    columns: tuple[str, ...] = ()
    listing: Listing | None = None
    rows: Rows = field(default_factory=Rows)
    figures: tuple[Figure, ...] = ()
    figures_only: bool = False
    name: str = ""
    unexplained: tuple[str, ...] = ()
    """The figures of the closing words that nothing gives."""


def plan(context: Context) -> list[Shown]:
    """What the recording shows that the user wanted to see, in the order of the steps."""

    def work() -> list[Shown]:
        found = [one for task, runs in runs_by_task(context).items() for one in _Task(context, task, runs).shown()]
        return sorted(found, key=lambda one: one.run.steps[0].n)

    return context.cached("output plan", work)


class _Task:
    def __init__(self, context: Context, task: int, runs: list[Run]) -> None:
        self._context, self._runs = context, runs
        self._request = Report(context.evidence.prompts[task][:4000])
        self._report = Report("".join(context.evidence.closings[task : task + 1]))
        self._found: list[Shown] = []
        self._known: set[str] = set()
        """The values that the outputs so far show. Without closing words nothing is news, and none is kept."""
        self._given: set[str] = set()
        """The values that the calls after the run in hand were given, and their words."""

    def shown(self) -> list[Shown]:
        """Goes from the last run back, so that an earlier read is shown only for what the later ones lack."""
        is_for_a_write = self._runs[-1].writes
        for run in reversed(self._runs):
            if run.writes:
                self._add(self._made(run) if is_for_a_write or self._has_news(run) else ())
            elif (
                run is self._runs[-1]
                or (not run.is_about_the_schema and self._is_wanted(run))
                or (is_for_a_write and not run.is_about_the_schema and not self._is_lookup(run))
            ):
                self._add(self._read(run))
                is_for_a_write = False
            for call in run.calls:
                for at, leaf in leaves(call.args):
                    if not (at and is_option_key(str(at[-1]))):
                        self._given.update((text := as_text(leaf), *text[:2000].replace("?", "/").split("/")))
        if self._found and (figures := self._unexplained()):
            self._found[0] = replace(self._found[0], unexplained=figures, figures_only=False)
        return self._found

    def _asking(self, run: Run) -> Asking:
        position = self._context.positions[run.steps[0].n][0]
        hints, silence = self._context.hints(position, run.steps[0].n), self._context.words()
        asked = self._context.words(self._request.text)
        return Asking(hints._replace(asked=asked, said=silence, tool=silence), self._request, self._report)

    def _add(self, found: Iterable[Shown]) -> None:
        for one in found:
            self._found.append(one)
            for value in one.values[:_SAMPLE] if self._report.words else ():
                cells = cells_of(value)
                own = [cells.get(column, []) for column in one.columns] if cells and one.columns else value
                self._known.update(as_text(leaf) for _, leaf in leaves(own))

    def _is_wanted(self, run: Run) -> bool:
        # The agent picked something to read, and the recording cannot show that it went unused.
        is_unknown = (printed := run.calls[0].result.printed) is not None and printed.outputs is None
        return is_unknown or self._has_news(run) or self._is_asked_for_apart(run)

    def _has_news(self, run: Run) -> bool:
        """Whether the closing words report something that only this run gave."""
        if not self._report.words:
            return False
        facts = [leaf for value in run.whole[1][:_SAMPLE] for _, leaf in leaves(value)]
        if all(isinstance(value, str) for value in run.whole[1]):
            phrases = {part.strip() for text in facts for part in _parts_of(text)}
            later = "\n".join(text for text in self._known if "\n" in text)
            news = [one for one in phrases if self._is_news(one) and is_telling(one) and one not in later]
            return len(news) >= min(3, (len(phrases) + 1) // 2) > 0
        said = {as_text(fact): fact for fact in facts if self._is_news(fact)}.values()
        figures = [fact for fact in said if amount(fact) is None or amount(fact) in self._report.figures]
        if len(facts) <= 3:
            return bool(figures)
        names = [fact for fact in figures if amount(fact) is None]
        is_table = bool(run.lists) and is_small_and_flat(run.lists[0].items)
        return any(map(is_telling, said)) or (is_table and bool(names) and len(figures) * 2 >= len(set(facts)))

    def _is_news(self, value: Json) -> bool:
        text = as_text(value)
        is_new = text not in self._known and text not in self._given
        return is_new and self._report.says_all_of(value) and not self._request.says_all_of(value)

    def _is_asked_for_apart(self, run: Run) -> bool:
        """Whether the request names what it reads, although no later call needed it and none replaced it."""
        asked, step = self._context.words(self._request.text), run.steps[0]
        if not asked.say(r"and|also|then|plus") or self._feeds(run):
            return False
        rivals = [one.run for one in self._found if one.run.noun == run.noun and not one.run.writes]
        if not rivals:
            return any(asked.names(word) for word in synonyms(run.noun.rpartition("_")[2]))
        # The same kind of thing: each call must have a word of the request that the other lacks.
        own, other = (
            {leaf for _, leaf in leaves(one.args) if isinstance(leaf, str) and asked.names(leaf)}
            for one in (step, rivals[0].steps[0])
        )
        return bool(own - other and other - own)

    def _feeds(self, run: Run) -> bool:
        items = run.lists[0].items if run.lists and not run.is_record else run.whole[1]
        return used_items(items, frozenset(self._given)) > 0

    def _is_lookup(self, run: Run) -> bool:
        """Whether it was read to find one thing or a few, among others that were not wanted."""
        if not run.lists or run.is_record:
            return not isinstance(run.whole[1][0], dict)
        items = run.lists[0].items
        used = used_items(items, frozenset(self._given))
        return 0 < used < max(len(items), 2) and not self._looped_part(run.lists[0])

    def _looped_part(self, listing: Listing) -> str:
        """The selector with which a later loop takes some of a list's items, if it can be filled at the list's step."""
        context = self._context
        head = listing.path(name) if (name := context.bound_as(listing.step, listing.expression)) else ""
        for source in (step.each.source for step in context.skill.steps[listing.step :] if head and step.each):
            selector = source.path.removeprefix(head)
            names = {hole.name for hole in holes_within(source.stages) if hole.is_variable}
            if source.name == name and selector != source.path and names <= context.defaults.keys():
                part = selected(context, listing, selector)
                return selector if part and all(item in listing.items for item in part[:20]) else ""
        return ""

    def _made(self, run: Run) -> Iterator[Shown]:
        """What identifies the things that a write made or changed."""
        path, values = run.whole
        if all(isinstance(value, dict) for value in values):
            rows = [cells_of(value) for value in values[:_SAMPLE]]
            keys = list(by_column(rows))
            columns = [*identity(keys), *[key for key in _LINKS if key in keys][:1]]
            columns += reported(rows, self._asking(run))
            if columns:
                yield Shown(run, path, values, tuple(dict.fromkeys(columns)))
        elif path == "body" and all(len(text) < _LONGEST_NOTICE for text in values):
            made = (word for word in words_of(values[0]) if any(map(str.isdigit, word)))
            if any(word not in as_text(run.calls[0].args).lower() for word in made):
                yield Shown(run, path, values)

    def _read(self, run: Run) -> Iterator[Shown]:
        asking, (path, values) = self._asking(run), run.whole
        listing = self._main_list(run, asking)
        if listing:
            yield self._listed(run, listing, asking)
            yield from self._beside(run, listing, asking)
        elif path != "body" or any(values) or run.calls[0].result.body is None:
            columns = columns_for(values, asking, in_full=True)
            each = Listing(run.steps[0].n, path, values, run.noun)
            is_list = run.steps[0].each and all(isinstance(value, dict) for value in values)
            shown = self._listed(run, each, asking) if is_list else Shown(run, path, values)
            if len(values) == 1 and isinstance(values[0], str):
                rows = lines_for(values[0], asking)
                is_one_text = not (run.steps[0].each or run.steps[0].pages)
                shown = replace(shown, rows=rows if is_one_text else rows._replace(selector=""))
            every = "all " if run.steps[0].pages else ""
            yield self._with_item(replace(shown, expression=every + path, columns=columns), asking)

    def _main_list(self, run: Run, asking: Asking) -> Listing | None:
        """The list that the results are about. In a record, only one of which the closing words name a part."""
        for listing in run.lists[:1]:
            if not isinstance(run.whole[1][0], dict) or run.steps[0].pages:
                return listing
            if not run.is_record:
                is_data = any(isinstance(item, dict) for item in listing.items) or len(run.whole[1][0]) <= 4
                return listing if is_data or not listing.items else None
            if len(run.calls) == 1 and len(listing.items) > 2:
                rows = rows_for(self._context, listing, named_rows(listing.items, asking), asking)
                return listing if rows.selector else None
        return None

    def _listed(self, run: Run, listing: Listing, asking: Asking) -> Shown:
        context = self._context
        named = named_rows(listing.items, asking)
        rows = rows_for(context, listing, named, asking)
        if named and len(named[0]) < len(listing.items) and len(run.steps) == 1:
            rows = top_of_each_call(context, listing, named[0], asking) or rows
            rows = rows if rows.selector else of_picked_item(context, listing, named[0], asking) or rows
        if not rows.selector and (looped := self._looped_part(listing)):
            part = selected(context, listing, looped) or []
            rows = Rows(looped) if not named or all(listing.items[at] in part for at in named[0]) else rows
        figures = [] if rows.items else figures_for(context, listing, rows.selector, asking)
        if self._total_key(run) or (len(listing.items) == 1 and self._has_figure(listing.items)):
            figures = [figure for figure in figures if figure.path != "|count"]
        if not (rows.selector or rows.doubt or named):
            rows = Rows(next((figure.selector for figure in figures), ""))
        if len(run.steps) > 1:
            rows, figures = _for_each_step(rows), []
        items = list(rows.items) or (rows.selector and selected(context, listing, rows.selector)) or listing.items
        if len(run.steps) == 1 and not rows.doubt and "|sort" not in rows.selector:
            rows = rows._replace(selector=rows.selector + sort_for(items, asking))
        # A question about figures alone is answered by them, and a list of all rows would only hide that.
        alone = bool(figures) and not named and not asking.hints.asked.say("list|show|which")
        columns = columns_for(items, asking)
        shown = Shown(run, listing.expression, items, columns, listing, rows, tuple(figures), alone)
        return self._with_item(shown, asking) if listing.expression.startswith("all ") else shown

    def _with_item(self, shown: Shown, asking: Asking) -> Shown:
        """A loop's output with the fields of its item that are reported or asked for, and that its rows lack."""
        step = shown.run.steps[0]
        if not step.each or not (items := _loop_items(shown.run)) or not all(isinstance(one, dict) for one in items):
            return shown
        rows = [cells_of(item) for item in items[:_SAMPLE]]
        values, own = by_column(rows), by_column([cells_of(value) for value in shown.values[:_SAMPLE]])
        told = reported(rows, asking)
        is_same_thing = not shown.expression.startswith("all ") and bool(own)
        wanted = dict.fromkeys([*identity(list(values)), *told])
        wanted |= dict.fromkeys(key for key in requested(values, told, asking) if key not in own)
        beside = [key for key in wanted if not (is_same_thing and key in own) and (key in told or key != "id")]
        if not beside or (not shown.columns and shown.values == [] and shown.listing):
            return shown
        # Where the loop's rows are lists, an item with an empty one has no row, so its facts are not safely shown.
        if not shown.listing or not shown.listing.nested or not self._is_about_items(rows, asking):
            self._known.update(as_text(value) for key in beside for value in values[key])
        columns = shown.columns or tuple(dict.fromkeys(k for v in shown.values if isinstance(v, dict) for k in v))
        facts = {as_text(value) for column in values.values() for value in column}
        echoes = {key for key, cells in own.items() if key.count(".") > 1 and facts.issuperset(map(as_text, cells))}
        columns = tuple(key for key in columns if key not in echoes)
        if not all("," not in column and column.isprintable() for column in columns):
            return shown
        return replace(shown, columns=(*(f"{step.each.item}.{key}" for key in beside), *columns))

    def _is_about_items(self, rows: Sequence[dict[str, list[Json]]], asking: Asking) -> bool:
        """Whether the request asks for the name of each item of a loop, and not only for what the loop read."""
        names = [key for key in identity(list(by_column(rows))) if not is_id_key(key)]
        return any(asking.hints.asked.names(key_words(key)[-1]) for key in names)

    def _beside(self, run: Run, listing: Listing, asking: Asking) -> Iterator[Shown]:
        """What the results hold apart from their list, such as a total, if it is reported."""
        path, values = run.whole
        if not isinstance(values[0], dict) or run.steps[0].each:
            return
        if key := self._total_key(run):
            yield Shown(run, path_text(path, (key,)), [values[0][key]], name=snake(key))
        if len(run.calls) > 1 or run.steps[0].pages:
            return
        cells = cells_of(values[0])
        inside = {as_text(leaf) for _, leaf in leaves(listing.items[:_SAMPLE])} | {str(len(listing.items))}
        columns = [
            column
            for column in reported([cells], asking)
            if column != key and not listing.expression.startswith(f"all {path}.{column.partition('[')[0]}[")
            if any(as_text(one) not in inside and not isinstance(one, bool) for one in cells[column])
        ]
        if columns:
            first = identity(list(cells)) if run.is_record else []
            name = run.noun if run.is_record else "summary"
            yield Shown(run, path, values, tuple(dict.fromkeys([*first, *columns])), name=name)

    def _total_key(self, run: Run) -> str:
        """The key of the server's own count, if one is asked for. It holds although the list may be cut."""
        first = run.whole[1][0]
        if not isinstance(first, dict) or run.steps[0].each or not self._request.say(f"{COUNTS}|total"):
            return ""
        keys = [key for key, value in first.items() if _TOTALS.issuperset(key_words(key)) and self._report.says(value)]
        return min(keys, key=lambda key: "total" not in key.lower(), default="")

    def _has_figure(self, values: Json) -> bool:
        numbers = (amount(leaf) for at, leaf in leaves(values) if not (at and is_id_key(str(at[-1]))))
        return any(number is not None and not self._report.figures.isdisjoint(spellings(number)) for number in numbers)

    def _unexplained(self) -> tuple[str, ...]:
        """The figures that answer a request to compute something, and that no output gives."""
        # In a long brief such a word is seldom what is asked for.
        if self._runs[-1].writes or not self._request.say(COMPUTES) or len(self._request.text) > _LONGEST_REQUEST:
            return ()
        known = set(self._request.figures)
        for one in self._found:
            known.update(value for figure in one.figures for value in figure.values)
            for at, leaf in () if one.figures_only else leaves(one.values):
                if (number := amount(leaf)) is not None and not (at and is_id_key(str(at[-1]))):
                    known.update(spellings(number))
                elif isinstance(leaf, str) and (one.listing is None or self._report.says(leaf)):
                    known.update(Report(leaf).numbers)
        left = self._report.figures - known
        if left != self._report.figures - self._request.figures:
            left -= {len(one.listing.items) for one in self._found if one.listing}
        return tuple(map(str, sorted(left)))


def name_for(shown: Shown) -> list[str]:
    """The names to try for the bind of something that is not a list."""
    run, step = shown.run, shown.run.steps[0]
    if shown.name:
        return [shown.name]
    if run.writes:
        verb = next(iter(key_words(step.tool)), "")
        is_new = verb in ("create", "add", "new", "open") or step.tool == "http.post"
        noun = plural_name(run.noun) if len(run.calls) > 1 or step.each else run.noun
        return [f"{'new' if is_new else 'changed'}_{noun}" if run.noun != "result" else noun]
    # A loop that these calls are folded into will want the noun for its item.
    return [run.noun] * (len(run.calls) == 1 and not step.each) + [f"{run.noun}_details"]


def _for_each_step(rows: Rows) -> Rows:
    """A test suits each step's own rows. A ranking is of all together, and waits until they are folded."""
    if "|" in rows.selector.replace("||", "") or rows.selector.endswith(":]") or "[:" in rows.selector:
        return Rows(doubt="The agent's answer names only the top rows of these calls' results taken together.")
    options, guesses = (
        tuple(one for one in own if not _for_each_step(Rows(one.selector)).doubt)
        for own in (rows.options, rows.guesses)
    )
    return rows._replace(options=options, guesses=guesses)


def _loop_items(run: Run) -> list[Json]:
    step = run.steps[0]
    assert step.each
    try:
        return run.context.scope_after(step.n - 1).items(step.each.source)
    except ReelierError:
        return []


def _parts_of(text: str) -> list[str]:
    """The stretches of a text that may each be one value."""
    return re.split(r"\n|\t| {2,}|[|\"]|: | - ", text[:50_000])
