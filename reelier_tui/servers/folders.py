"""Where each agent keeps its own files, configs and transcripts alike."""

import os
import sys
from pathlib import Path


def claude_code() -> Path:
    return _named_by("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_code_state() -> Path:
    """Claude Code's main file sits beside its folder, unless the folder was moved."""
    return (_named_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def codex() -> Path:
    return _named_by("CODEX_HOME") or Path.home() / ".codex"


def gemini() -> Path:
    return (_named_by("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def opencode_data() -> Path:
    return (_named_by("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"


def copilot() -> Path:
    return _named_by("COPILOT_HOME") or Path.home() / ".copilot"


def pi() -> Path:
    return _named_by("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent"


def openclaw() -> list[Path]:
    """Its folder today, then those of its earlier names."""
    moved = _named_by("OPENCLAW_STATE_DIR")
    return [moved] if moved else [Path.home() / name for name in (".openclaw", ".clawdbot", ".moltbot")]


def cursor() -> Path:
    return Path.home() / ".cursor"


def xdg_config() -> Path:
    return _named_by("XDG_CONFIG_HOME") or Path.home() / ".config"


def app_data() -> Path:
    """Where desktop applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _named_by("APPDATA") or Path.home() / "AppData/Roaming"
    return xdg_config()


def _named_by(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None
