"""Sharing signed receipts: pushing them to a ledger, or writing them as pages."""

from collections.abc import Iterator
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, write_atomic
from reelier_tui.base.values import Json
from reelier_tui.receipts import ledger
from reelier_tui.receipts.ledger import Pushed
from reelier_tui.receipts.publish import receipt_files
from reelier_tui.receipts.signing import Signer
from reelier_tui.workspace.library import SkillFile


def push(file: SkillFile, *, share: bool, dry_run: bool) -> Iterator[Pushed]:
    cursor = file.project.state.writable("pushed", f"{file.id.key}.jsonl")
    return ledger.push(file.skill, _records(file), cursor, Signer.load(config_dir()), share=share, dry_run=dry_run)


def publish(file: SkillFile, folder: Path, *, dry_run: bool) -> dict[Path, str]:
    """Write the latest run's page and signed JSON to a folder, and return their contents by path."""
    files = receipt_files(_records(file)[-1], Signer.load(config_dir()))
    placed = {file.project.absolute(folder) / name: text for name, text in files.items()}
    if not dry_run:
        for path, text in placed.items():
            write_atomic(path, text)
    return placed


def _records(file: SkillFile) -> list[dict[str, Json]]:
    if not (records := file.history.as_stored()):
        raise ReelierError(f"{file.skill.name} has no receipt yet", remedy="Replay it first.")
    return records
