"""How a release's folder differs from the project that it was taken from."""

import shutil
from pathlib import PurePosixPath

from reelier_tui.safety.grants import Grants

ROOT = PurePosixPath("/home/dev/project")
"""Where the stored files say that their project is."""

_GRANTS_INIT = Grants.__init__


class _CalledRoot:
    """The real folder as a path, and `ROOT` as a text."""

    def __init__(self, folder):
        self._folder = folder

    def __fspath__(self):
        return str(self._folder)

    def __str__(self):
        return str(ROOT)


def grants_at_root(grants, project):
    """Stands in for `Grants.__init__`, since a grant holds only in the folder where it was given."""
    _GRANTS_INIT(grants, _CalledRoot(project))


def install_server(world):
    """Make the test server the project's own, under a definition that names no folder of the machine."""
    shutil.copy(world.definition()["args"][1], world.project / "server.py")
    world.tools(get_raw={"annotations": {"readOnlyHint": True}})
    (world.home / ".claude.json").unlink()
    server = '{"command": "python", "args": ["-S", "server.py", "../server"]}'
    (world.project / ".mcp.json").write_text(f'{{"mcpServers": {{"test": {server}}}}}')
