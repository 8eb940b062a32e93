"""The filter that brings a date or an input to the items of a list, where `jq` and `lines` can read it."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.skill.language.filters.filter import Apply, Arguments, Filter, Gives, Takes, count_arguments


def _with(arguments: Arguments) -> Apply:
    count_arguments(arguments, 2, 2)
    name, text = arguments

    def apply(items: Json) -> Json:
        for n, item in enumerate(items, 1):
            if not isinstance(item, dict):
                raise ReelierError(f"|with needs objects, and item {n} is none")
        return [{**item, name: text} for item in items]

    return apply


WITH = Filter("with", Takes.LIST, Gives.LIST, _with, "|with(day, '{{today}}')")
