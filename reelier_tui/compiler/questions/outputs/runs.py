"""Groups a task's steps into runs of like calls, and says what each run's results are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from reelier_tui.base.values import MISSING, Json, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, key_words, nouns, table_queried
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.analysis.value_index import inner_view, views_of
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.listings import Listing, listings
from reelier_tui.compiler.questions.outputs.columns import identity
from reelier_tui.safety.words import word_set
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import path_text
from reelier_tui.transcripts.recording import Call

_PAGING = word_set("page offset cursor after before token skip start next marker continuation from")
_SCHEMA = re.compile(
    r"(?i)information_schema|pg_catalog|pg_tables|sqlite_(?:master|schema)|^\s*(?:pragma|describe|show (?:tables|col))"
)


@dataclass(eq=False)
class Run:
    """The steps that are, or may be folded into, one loop or one list's pages."""

    context: Context
    steps: list[Step]

    @property
    def writes(self) -> bool:
        return self.steps[0].effect is not Effect.READ and not has_unknown_effect(self.steps[0])

    @cached_property
    def calls(self) -> list[Call]:
        return [self.context.evidence.recorded[at].call for s in self.steps for at in self.context.positions[s.n]]

    @cached_property
    def noun(self) -> str:
        step = self.steps[0]
        if step.is_http:
            # In /builds/main/latest the things are the builds.
            kinds = re.findall(r"(?<!/)/([a-z_-]+s)(?=/|\.\w+$|$)", step.args["url"].partition("?")[0])
            return "_".join(nouns(kinds[-1] if kinds else subject(step))[-2:]) or "result"
        return "_".join(nouns(table_queried(step.args) or subject(step))[-2:]) or "result"

    @cached_property
    def is_about_the_schema(self) -> bool:
        words = set(key_words(self.steps[0].tool))
        texts = (value[:2000] for value in self.calls[0].args.values() if isinstance(value, str))
        lists_tables = words >= {"list", "table"} or words >= {"describe", "table"}
        return "schema" in words or lists_tables or any(map(_SCHEMA.search, texts))

    @cached_property
    def whole(self) -> tuple[str, list[Json]]:
        """The path to each call's whole result, inside any wrapping, and its values. Failing that, the text."""
        results = [call.result for call in self.calls]
        for path in reversed(list(_ways_in(max(self.calls, key=lambda call: len(call.result.body or ""))))):
            values = [self.context.evaluate(path, result) for result in results]
            if not any(value is MISSING for value in values):
                return path, values
        if printed := results[0].printed:
            return printed.path, [None for _ in results]
        return "body", [result.body or "" for result in results]

    @cached_property
    def is_record(self) -> bool:
        """Whether a result is one thing, and not a wrapping around a list."""
        first = self.whole[1][0]
        return isinstance(first, dict) and bool(identity(list(first))) and not self.steps[0].pages

    @cached_property
    def lists(self) -> list[Listing]:
        """The lists that each of its steps has, with the items of all, longest first."""
        own = [{one.expression: one for one in listings(self.context, step.n)} for step in self.steps]
        found = []
        for expression, one in {key: one for lists in own for key, one in lists.items()}.items():
            if expression.startswith("all ") and expression.count("[*]") == 1:
                parts = [self._items(step, lists, expression) for step, lists in zip(self.steps, own, strict=True)]
                if not any(part is MISSING for part in parts):
                    items = [item for part in parts for item in part]
                    whole = Listing(self.steps[0].n, expression, items, one.noun, one.nested)
                    found.append(one if len(parts) == 1 else whole)
        return sorted(found, key=lambda one: (not any(isinstance(i, dict) for i in one.items), -len(one.items)))

    def _items(self, step: Step, lists: dict[str, Listing], expression: str) -> Json:
        if expression in lists:
            return lists[expression].items
        return self.context.evaluate(expression, *self.context.results[step.n][0])


def runs_by_task(context: Context) -> dict[int, list[Run]]:
    """Each task's runs, in the order in which they end."""
    grouped: dict[tuple[int, str], dict[str, Step]] = {}
    for step in context.skill.steps:
        if recorded := context.recorded(step.n):
            # Of a read that is made again after a write, the later one counts.
            repeat = dump_json(recorded.call.args) if step.effect is Effect.READ else str(step.n)
            steps = grouped.setdefault((recorded.task, _likeness(step, recorded.call)), {})
            steps.pop(repeat, None)
            steps[repeat] = step
    found: dict[int, list[Run]] = {}
    for (task, _), steps in sorted(grouped.items(), key=lambda pair: max(step.n for step in pair[1].values())):
        found.setdefault(task, []).append(Run(context, list(steps.values())))
    return found


def _likeness(step: Step, call: Call) -> str:
    """What the calls of one loop or of one list's pages have in common."""
    if step.each or step.pages:
        return str(step.n)
    args = dict(call.args)
    if step.is_http:
        address, _, query = args.pop("url").partition("?")
        args |= dict.fromkeys(re.findall(r"(?:^|&)([^&=]+)=", query)) | {f"/{address.count('/')}": None}
    keys = sorted(key for key in args if _PAGING.isdisjoint(key_words(key)))
    statements = [args[key][:2000] for key in keys if isinstance(args[key], str) and args[key].count(" ") > 2]
    forms = [re.sub(r"'[^']*'|\"[^\"]*\"|(?i: offset \d+)|\d+", "", text) for text in statements if _is_query(text)]
    return dump_json(
        [step.server, step.tool, subject(step) if step.is_http else "", keys, forms, call.jq and call.jq.program]
    )


def _is_query(text: str) -> bool:
    return bool(re.match(r"(?i)\s*(?:select|with|show|pragma|describe|explain|query|match|insert|update|\{)", text))


def _ways_in(call: Call) -> Iterator[str]:
    """The path of a result, and of what is inside each wrapping of it, such as `{"data": {...}}`."""
    for path, value in views_of(call)[:1]:
        while not path.startswith("header"):
            yield path
            if isinstance(value, str) and (view := inner_view(path, value)):
                path, value = view.root, view.value
                continue
            if not isinstance(value, dict) or identity(list(value)):
                break
            keys = [key for key, inner in value.items() if inner not in (True, None, "ok", "success")]
            if len(keys) != 1 or not isinstance(value[keys[0]], dict | str):
                break
            path, value = path_text(path, (keys[0],)), value[keys[0]]


def used_items(items: Sequence[Json], later: frozenset[str]) -> int:
    """How many of a list's items have an id or a name of their own among the values that later calls were given."""
    by_key: dict[str, set[str]] = {}
    for item in items:
        for at, leaf in leaves(item):
            if len(at) < 2 and (not at or is_id_key(key_of(at)) or is_name_key(key_of(at))):
                by_key.setdefault(str(at), set()).add(as_text(leaf))
    return max((len(values & later) for values in by_key.values()), default=0)
