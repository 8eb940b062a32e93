"""Sharing signed receipts: pushing them to a ledger, or writing them as pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.values import Json, parse_json
from reelier_tui.receipts import ledger
from reelier_tui.receipts.export import markdown
from reelier_tui.receipts.ledger import Pushed
from reelier_tui.receipts.ledger_client import Ledger
from reelier_tui.receipts.publish import receipt_files
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.signing import Signer, Verified, verify_text
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.unsent import unsent

_MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class Receipt:
    """One run's signed receipt."""

    record: RunRecord
    """What was signed: the part of the run's record that may be shared."""
    key_id: str
    address: str
    """The name of its files, without their extensions."""
    files: dict[str, str]
    """Its page and its signed JSON, by file name."""

    def markdown(self, *, drifted: bool) -> str:
        """A signed record is headed "passed" despite a drift or unsent writes, so each gets a sentence beside it."""
        drift = "**≠ Its results drifted from the baseline.** The signed record does not cover that.\n\n" * drifted
        steps = ", ".join(str(step.n) for step in unsent(self.record.steps)) if self.record.passed else ""
        in_part = f"**○ It passed only in part.** Not sent: the writes of step {steps}.\n\n" * bool(steps)
        heading, _, rest = markdown([self.record]).partition("\n\n")
        return f"{heading}\n\n{drift}{in_part}{rest}\nSigned by the key `{self.key_id}` as `{self.address}`.\n"

    def save(self, folder: Path) -> list[Path]:
        """Write its files to a folder, and return their paths, the page first."""
        for name, text in self.files.items():
            write_atomic(folder / name, text)
        return [folder / name for name in self.files]

    def verify(self) -> Verified:
        page = f"{self.address}.html"
        return verify_text(self.files[page], Path(page))


class PushPlan(NamedTuple):
    """Where a push would go, and its requests."""

    url: str
    has_key: bool
    requests: list[Pushed]


def signed_receipt(file: SkillFile, run: RunRecord) -> Receipt:
    """Sign a run as `publish` does. The first use makes this user's key."""
    # The npm package's runs have no id.
    by_id = (one for one in reversed(_records(file)) if one.get("id", "") == run.id)
    same = (one for one in by_id if run.id or RunRecord.from_json(one).started == run.started)
    if (stored := next(same, None)) is None:
        raise ReelierError("this run has no record that can be shared", remedy="Replay it again.")
    files = receipt_files(stored, Signer.load(config_dir()))
    address = Path(next(iter(files))).stem
    signed = parse_json(files[f"{address}.json"])
    return Receipt(RunRecord.from_json(signed["record"]), signed["signature"]["keyId"], address, files)


def plan_push(file: SkillFile) -> PushPlan:
    """What a push would send, and where. Nothing is sent."""
    target = Ledger.from_environment()
    return PushPlan(target.url, bool(target.key), list(push(file, share=False, dry_run=True)))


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
