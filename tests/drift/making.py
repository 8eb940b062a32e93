"""Skills, results and JSON values for the drift tests."""

import json

from hypothesis import strategies as st

from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.verdict import compare
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result

scalars = (
    st.none() | st.booleans() | st.integers(-3, 3) | st.text(max_size=4) | st.sampled_from(['{"a":1}', "a\nb", 0.5])
)
keys = st.sampled_from(["id", "a", "b", "", "x.y", "*", "2026-01-02", "T-1", "u_1", '"]']) | st.text(max_size=3)


def nested(inner):
    return st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4)


values = scalars | nested(scalars | nested(scalars))
containers = st.lists(values, max_size=9) | st.dictionaries(keys, values, max_size=6)


def skill_of(*steps):
    """A step is its action, or a tuple of its action and more bullets."""
    text = "---\nname: job\ndescription: A job\n---\n\n## Steps\n"
    for n, step in enumerate(steps, 1):
        action, *more = (step,) if isinstance(step, str) else step
        effect = [] if any(bullet.startswith("effect") for bullet in more) else ["effect: read"]
        bullets = ["intent: Do it", "server: tracker", f"action: {action}", *more, *effect]
        text += f"\n### Step {n} — Call {action.split()[0]}\n" + "".join(f"- {bullet}\n" for bullet in bullets)
    return parse_skill(text)


ONE = skill_of("search {}")


def result(value):
    return value if isinstance(value, Result) else Result(200, value if isinstance(value, str) else json.dumps(value))


def run_of(*answers):
    return {n: Observed("passed", result(answer)) for n, answer in enumerate(answers, 1)}


def frozen(*answers, skill=ONE):
    """Through its file, as every baseline comes."""
    return Baseline.from_text(Baseline.of(skill, run_of(*answers), source="recording", at=None).to_text())


def judged(before, after):
    return compare(ONE, frozen(before), run_of(after)).steps[0]
