"""Sharing signed receipts: pushing them to a ledger, or writing them as pages."""

from collections.abc import Iterator
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.values import Json, parse_json
from reelier_tui.receipts import ledger
from reelier_tui.receipts.ledger import Pushed
from reelier_tui.receipts.publish import receipt_files
from reelier_tui.receipts.signing import Signer
from reelier_tui.workspace.library import SkillFile

_MAX_BYTES = 16 << 20


def push(file: SkillFile, *, share: bool, dry_run: bool) -> Iterator[Pushed]:
    cursor = file.project.state.writable("pushed", f"{file.id.key}.jsonl")
    return ledger.push(
        file.skill,
        _records(file, after=_pushed_by_npm(file)),
        cursor,
        Signer.load(config_dir()),
        share=share,
        dry_run=dry_run,
    )


def publish(file: SkillFile, folder: Path, *, dry_run: bool) -> dict[Path, str]:
    """Write the latest run's page and signed JSON to a folder, and return their contents by path."""
    files = receipt_files(_records(file)[-1], Signer.load(config_dir()))
    placed = {file.project.absolute(folder) / name: text for name, text in files.items()}
    if not dry_run:
        for path, text in placed.items():
            write_atomic(path, text)
    return placed


def _pushed_by_npm(file: SkillFile) -> int:
    """How many of the skill's first runs the npm package has pushed."""
    path = file.project.state.folder / "push-state.json"
    if not path.exists():
        return 0
    state = parse_json(read_text(path, limit=_MAX_BYTES))
    entry = state.get(file.skill.name, {}) if isinstance(state, dict) else None
    if not isinstance(entry, dict) or type(count := entry.get("pushed", 0)) is not int or count < 0:
        remedy = "Repair it, or delete it to send every run."
        raise ReelierError("what the npm package pushed cannot be read", path=file.project.shown(path), remedy=remedy)
    return count


def _records(file: SkillFile, after: int = 0) -> list[dict[str, Json]]:
    """The runs that really took place. One with a mocked failure tells of calls that were never made."""
    records = file.history.as_stored()
    if all(record.get("mockFailures") for record in records):
        raise ReelierError(f"{file.skill.name} has no receipt yet", remedy="Replay it first.")
    return [record for record in records[after:] if not record.get("mockFailures")]
