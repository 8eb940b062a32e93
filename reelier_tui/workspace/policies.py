"""Finds the policy that holds for a project's recording proxy."""

import os
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.receipts.state import FOLDER
from reelier_tui.safety.policy import Policy, read_policy
from reelier_tui.workspace.project import Project

_MAX_BYTES = 1 << 20


def load_policy(project: Project) -> tuple[Policy, str]:
    """The project's policy, or else the user's, and its file as it is shown. With neither, nothing is held back."""
    for path in (folder / FOLDER / "policy.yml" for folder in (project.root, Path.home())):
        if os.path.lexists(path):
            try:
                return read_policy(read_text(path, limit=_MAX_BYTES)), project.shown(path)
            except ReelierError as error:
                error.path = project.shown(path)
                error.remedy = f"{error.remedy} The proxy does not start on a policy that it cannot enforce.".lstrip()
                raise
    return Policy(), ""
