"""The user's settings, which they write, and the theme, which the workbench remembers."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic

FILE = "settings.toml"


class Settings(NamedTuple):
    angled: bool = False
    keys: Mapping[str, str] = {}
    from_shell: bool = False


def load_settings() -> Settings:
    path = config_dir() / FILE
    if not path.exists():
        return Settings()
    import tomllib

    try:
        data = tomllib.loads(read_text(path, limit=1 << 20).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise ReelierError(f"this is not valid TOML: {error}", path=path) from None
    if data.get("variables", "brace") not in ("brace", "angle"):
        raise ReelierError('variables must be "brace" or "angle"', path=path)
    keys = data.get("keys", {})
    if not isinstance(keys, dict) or not all(isinstance(key, str) for key in keys.values()):
        raise ReelierError('[keys] must hold lines such as replay = "ctrl+r"', path=path)
    if not isinstance(from_shell := data.get("from_shell", False), bool):
        raise ReelierError("from_shell must be true or false", path=path)
    return Settings(data.get("variables") == "angle", keys, from_shell)


def remembered_theme() -> str:
    with suppress(ReelierError):
        return read_text(config_dir() / "theme", limit=1 << 20).strip()
    return ""


def remember_theme(name: str) -> None:
    write_atomic(config_dir() / "theme", name + "\n", private=True, durable=False)
