"""What can be offered for an input: the value that was recorded, and the answer that was given last."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, leaves, value_at
from reelier_tui.receipts.state import SkillId, State
from reelier_tui.safety.secrets import MASK
from reelier_tui.skill.holes import Hole, find_holes
from reelier_tui.skill.model import Skill
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.sidecars import load_evidence

_FOLDER = "inputs"


def last_answers(state: State, id: SkillId) -> dict[str, str]:
    with suppress(ReelierError):
        if isinstance(stored := state.load(_FOLDER, f"{id.key}.json"), dict):
            return {name: text for name, text in stored.items() if isinstance(text, str)}
    return {}


def save_answers(state: State, id: SkillId, answers: Mapping[str, str]) -> None:
    """They are only a convenience, so a project that cannot be written to still replays."""
    with suppress(ReelierError):
        state.save(dict(answers), _FOLDER, f"{id.key}.json", durable=False)


def recorded_values(file: SkillFile, skill: Skill) -> dict[str, str]:
    """What stood in the recorded calls where the skill has its inputs."""
    found: dict[str, str] = {}
    evidence = load_evidence(file)
    for n, call in evidence.calls_for(skill).items() if evidence else ():
        step = skill.step(n)
        for at, template in leaves(step.args):
            with suppress(LookupError, TypeError):
                for hole, text in _filled(template, value_at(call.args, at)):
                    is_plain = not hole.stages and {"json", "text", "url"}.issuperset(hole.filters)
                    if is_plain and hole.name in skill.inputs_of(step) and MASK not in text:
                        is_encoded = "url" in hole.filters or (step.is_http and at == ("url",) and hole.start)
                        found.setdefault(hole.name, unquote(text) if is_encoded else text)
    return found


def _filled(template: Json, given: Json) -> Iterator[tuple[Hole, str]]:
    """Each hole with its part of the given value. Nothing, unless the text between the holes settles that."""
    holes = find_holes(template) if isinstance(template, str) and given is not MISSING else ()
    if not holes:
        return
    text = as_text(given)
    head, tail = template[: holes[0].start], template[holes[-1].end :]
    if not text.startswith(head) or not text[len(head) :].endswith(tail):
        return
    rest, parts = text[len(head) : len(text) - len(tail)], []
    joints = [template[one.end : other.start] for one, other in pairwise(holes)]
    for index, joint in enumerate(joints):
        if not joint or rest.count(joint) != sum(later.count(joint) for later in joints[index:]):
            return
        part, _, rest = rest.partition(joint)
        parts.append(part)
    yield from zip(holes, [*parts, rest], strict=True)
