"""Each agent's syntax for variables in a server's definition. Nothing here runs a command."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.safety import grants_env
from reelier_tui.servers.environment import is_reeliers

Syntax = tuple[str, ...]
"""Regexes for variable references. Their named groups are `name`, `default`, `known`, `file` and `input`."""

_NAME = r"(?P<name>[A-Za-z_]\w*)"
FILE_LIMIT = 1 << 20

BRACED: Syntax = (rf"\$\{{{_NAME}(?::-(?P<default>[^{{}}]*))?\}}",)
SHELL: Syntax = (*BRACED, rf"\${_NAME}", *([f"%{_NAME}%"] if sys.platform == "win32" else []))
EDITOR: Syntax = (
    rf"\$\{{env:{_NAME}\}}",
    r"\$\{input:(?P<input>[^{}]+)\}",
    r"\$\{file:(?P<file>[^{}]+)\}",
    r"\$\{(?P<known>userHome|workspaceFolder|workspaceFolderBasename|pathSeparator|/)\}",
)
OPENCODE: Syntax = (rf"\{{env:{_NAME}\}}", r"\{file:(?P<file>[^{}]+)\}")


@dataclass
class Expansion:
    """Expands the variables of one definition, and records the variables and files that it used."""

    syntax: Syntax
    known: Mapping[str, str]
    """Names that the agent itself supplies, such as the project's folder."""
    folder: Path
    """The folder that relative file names are resolved against."""
    environment: Mapping[str, str]
    tolerates_unset: bool = False
    """Whether a variable that is not set is a warning, and not a problem."""
    warnings: list[str] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def fill(self, text: str) -> str:
        """Expand the variables in a text. It takes one pass, so that a value is never read as syntax."""
        if not self.syntax:
            return text
        return re.sub("|".join(re.sub(r"\(\?P<\w+>", "(?:", form) for form in self.syntax), self._value, text)

    def variable(self, name: str, *, needed: bool = True) -> str | None:
        """A variable's value. None if it is not set, or is one of Reelier's own."""
        if is_reeliers(name):
            is_problem = name == grants_env.VARIABLE or (needed and not self.tolerates_unset)
            (self.problems if is_problem else self.warnings).append(f"{name} is never passed to a server")
            return None
        if name in self.environment:
            self.used[name] = self.environment[name]
        elif needed:
            unset = f"the environment variable {name} is not set"
            (self.warnings if self.tolerates_unset else self.problems).append(unset)
        return self.used.get(name)

    def env_file(self, name: str, project: Path) -> dict[str, str]:
        variables = parse_env_file(self._read(project, self.fill(name)))
        self.used.update(variables)
        return variables

    def _value(self, found: re.Match[str]) -> str:
        asked = next(match.groupdict() for form in self.syntax if (match := re.fullmatch(form, found[0])))
        if "input" in asked:
            self.problems.append(f"it needs the input {asked['input']}, which only the editor can ask for")
            return found[0]
        if "file" in asked:
            return self.used.setdefault(f"file:{asked['file']}", self._read(self.folder, asked["file"]).strip())
        name, default = asked.get("name") or asked["known"], asked.get("default")
        if name in self.known:
            return self.known[name]
        if default is not None:
            return self.variable(name, needed=False) or default
        # Without braces, a dollar before small letters is more often part of a password or a script.
        value = self.variable(name, needed="{" in found[0] or name.isupper())
        return found[0] if value is None else value

    def _read(self, folder: Path, name: str) -> str:
        path = folder / os.path.expanduser(name)
        self.files.append(path)
        try:
            return read_text(path, limit=FILE_LIMIT).lstrip("\ufeff")
        except ReelierError as error:
            self.problems.append(f"it needs {path}, but {error.message}")
            return ""


def built_in_variables(project: Path) -> dict[str, str]:
    """The variables that agents and editors define themselves."""
    return {
        "CLAUDE_PROJECT_DIR": str(project),
        "workspaceFolder": str(project),
        "workspacePath": str(project),
        "workspaceFolderBasename": project.name,
        "userHome": str(Path.home()),
        "pathSeparator": os.sep,
        "/": os.sep,
    }


def parse_env_file(text: str) -> dict[str, str]:
    lines = re.findall(r"(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=(.*)", text.lstrip("\ufeff"))
    return {name: _unquoted(value.strip()) for name, value in lines}


def _unquoted(value: str) -> str:
    quoted = re.match(r"""(["'])(.*?)\1""", value)
    return quoted[2] if quoted else value.split(" #")[0].rstrip()
