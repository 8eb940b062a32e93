"""How well a field's name fits the argument that its value went to: `number`, and not `id`, for `issue_number`."""

from collections.abc import Iterable
from enum import IntEnum

from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, key_words, nouns, things


class Fit(IntEnum):
    NONE = 0
    OTHER_THING = 1
    """The same kind of field, of something else: `repository.id` for `issue_id`."""
    SAME_THING = 2
    """An id or a name of the right thing: an issue's `id` or `number` for `issue`."""
    NAMED = 3
    """The very field that the argument is named for."""


def fit(argument: str, tool: str, field: str, owners: Iterable[str]) -> Fit:
    """`owners` names what the field belongs to, nearest first. A vague argument is about the tool's subject."""
    wanted, have = key_words(argument), key_words(field)
    if wanted == have and nouns(argument):
        return Fit.NAMED
    identifies = is_id_key(field) or is_name_key(field)
    about = things("_".join(word for word in wanted if not is_name_key(word))) or things(tool)
    own = things("_".join(word for word in have if not is_name_key(word)))
    offered = own or next(filter(None, map(things, owners)), frozenset[str]())
    same_thing = bool(about & offered) or not about or not offered
    if wanted and wanted[-1:] == have[-1:]:
        return Fit.NAMED if same_thing else Fit.OTHER_THING
    return Fit.SAME_THING if about & offered and (identifies or not have) else Fit.NONE
