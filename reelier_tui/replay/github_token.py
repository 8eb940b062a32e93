"""The variables from which gh takes its token, for the steps that stand for `gh api`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from reelier_tui.skill.model import Step

_SECOND_NAMES = {
    "GH_TOKEN": ("GITHUB_TOKEN", r"https://(?:[\w-]+\.)+(?:github|ghe)\.com/"),
    "GH_ENTERPRISE_TOKEN": ("GITHUB_ENTERPRISE_TOKEN", r"https?://[\w.:-]+/api/(?:v3/|graphql$)"),
}
"""For each variable, the one that gh reads next, and the addresses that it is for."""


def under_second_name(steps: Sequence[Step], environment: Mapping[str, str]) -> dict[str, str]:
    """The tokens that only their second name gives. A skill that would send one anywhere else does not get it."""
    found = {}
    for name, (second, address) in _SECOND_NAMES.items():
        users = [step for step in steps if any(hole.env == name for hole in step.holes)]
        is_for_github = all(step.is_http and re.match(address, str(step.args.get("url"))) for step in users)
        if users and is_for_github and environment.get(second):
            found[name] = environment[second]
    return found


def how_to_get(unset: Iterable[str]) -> str:
    """Advice for those of the unset variables that are gh's, or ""."""
    options = {"GH_TOKEN": "", "GH_ENTERPRISE_TOKEN": " --hostname HOST"}
    commands = [f"export {name}=$(gh auth token{options[name]})" for name in unset if name in options]
    return f" Where gh is signed in: {'; '.join(commands)}" if commands else ""
