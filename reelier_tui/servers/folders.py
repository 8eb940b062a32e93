"""Where each agent keeps its own files, configs and transcripts alike."""

import os
import sys
from pathlib import Path


def claude_code() -> Path:
    return _path_from_env("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_code_state() -> Path:
    """Claude Code's main file sits beside its folder, unless the folder was moved."""
    return (_path_from_env("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def codex() -> Path:
    return _path_from_env("CODEX_HOME") or Path.home() / ".codex"


def gemini() -> Path:
    return (_path_from_env("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def opencode_data() -> Path:
    return (_path_from_env("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"


def copilot() -> Path:
    return _path_from_env("COPILOT_HOME") or Path.home() / ".copilot"


def pi() -> Path:
    return _path_from_env("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent"


def openclaw() -> list[Path]:
    """OpenClaw's folder, followed by the folders of its earlier product names."""
    moved = _path_from_env("OPENCLAW_STATE_DIR")
    return [moved] if moved else [Path.home() / name for name in (".openclaw", ".clawdbot", ".moltbot")]


def cursor() -> Path:
    return Path.home() / ".cursor"


def xdg_config() -> Path:
    return _path_from_env("XDG_CONFIG_HOME") or Path.home() / ".config"


def app_data() -> Path:
    """Where desktop applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _path_from_env("APPDATA") or Path.home() / "AppData/Roaming"
    return xdg_config()


def _path_from_env(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None
