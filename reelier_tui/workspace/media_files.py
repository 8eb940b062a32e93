"""Saving an image, or another file of a result, under a new name."""

import mimetypes
import os
from itertools import count
from pathlib import Path

from reelier_tui.base.files import write_atomic
from reelier_tui.skill.result import Media
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.typed_paths import new_file


def free_name(project: Project, media: Media) -> str:
    """A name that no file has. The server's type chooses its ending only among those of images and sounds."""
    kind = media.type.partition("/")[0]
    is_known = kind in ("image", "audio")
    stem = kind if is_known else "file"
    ending = (is_known and (mimetypes.guess_extension(media.type) or {"image/webp": ".webp"}.get(media.type))) or ".bin"
    names = (f"{stem}{ending}" if n == 1 else f"{stem}-{n}{ending}" for n in count(1))
    return next(name for name in names if not os.path.lexists(project.absolute(name)))


def save_media(project: Project, media: Media, name: str) -> Path:
    write_atomic(path := new_file(project, name), media.data)
    return path
