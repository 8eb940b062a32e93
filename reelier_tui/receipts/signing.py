"""Signing a run record with this user's Ed25519 key, and checking a signed receipt offline."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, brief, parse_json, rounded, same
from reelier_tui.receipts.page import address, embedded_receipt, page
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.wording import CAVEAT, counts
from reelier_tui.skill.clock import iso
from reelier_tui.skill.digest import digest

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

KEY_FILE = "signing-key.pem"
MAX_BYTES = 64 << 20

_DISTRUST = "Do not trust it: ask the signer for the original."


@dataclass(frozen=True)
class Signer:
    key: "Ed25519PrivateKey"

    @classmethod
    def load(cls, folder: Path) -> "Signer":
        """Load the signing key from a folder, creating it on first use."""
        path = folder / KEY_FILE
        if not path.exists():
            _make_key(path)
        return cls(_read_key(path))

    def sign(self, record: Mapping[str, Json]) -> dict[str, Json]:
        """The signed receipt: the record, its signature and the public key that checks it."""
        # A digest covers a float's digits only, so the receipt shows no others.
        return _receipt(rounded(dict(record)), self.key.sign(digest(record).encode()), self.key.public_key())


class Verified(NamedTuple):
    key_id: str
    mine: bool
    """Whether this user's own key signed it."""
    says: str
    caveat: str


def verify_file(path: Path, folder: Path | None = None) -> Verified:
    """Check a signed receipt, as JSON or as its page. `folder` holds this user's key, if there is one."""
    return verify_text(read_text(path, limit=MAX_BYTES), path, folder)


def verify_text(text: str, path: Path, folder: Path | None = None) -> Verified:
    """Check a signed receipt as the file `path` would hold it."""
    # Git and editors change line ends, which changes nothing that a reader sees.
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    own = _own_key(folder or config_dir())
    try:
        is_page = text.lstrip().startswith("<")
        receipt = _read_receipt(embedded_receipt(text) if is_page else text)
        key_id = _check(receipt, own)
        record = RunRecord.from_json(receipt["record"])
        if is_page and text != page(receipt):
            raise ReelierError(
                "the page is not the one that its signed record gives",
                remedy="It was edited, or another version of Reelier drew it. Go by its JSON file, and verify that.",
            )
        if re.fullmatch(r"receipt-[0-9a-f]{32}", path.stem) and path.stem != address(receipt):
            raise ReelierError("the file's name is the address of another receipt", remedy=_DISTRUST)
    except ReelierError as error:
        raise error.at(path=path) from None
    says = f"{one_line(record.skill)} {record.status} at {iso(record.started)}: {counts(record)}"
    return Verified(key_id, own is not None and key_id == _key_id(own), says, CAVEAT)


def _receipt(record: Mapping[str, Json], signature: bytes, public: "Ed25519PublicKey") -> dict[str, Json]:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    pem = public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    return {
        "skillName": record.get("skill"),
        "record": record,
        "signature": {"alg": "ed25519", "keyId": _key_id(public), "sig": base64.b64encode(signature).decode()},
        "signingKey": {"keyId": _key_id(public), "publicKeyPem": pem},
    }


def _check(receipt: dict[str, Json], own: "Ed25519PublicKey | None") -> str:
    """Verify a receipt's signature and unsigned fields, and return the signing key's id."""
    from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    try:
        if "signingKey" in receipt:
            public = load_pem_public_key(receipt["signingKey"]["publicKeyPem"].encode())
        elif own and receipt["signature"]["keyId"] == _key_id(own):
            public = own
        else:
            raise ReelierError("the receipt does not carry its public key", remedy="Ask for one with a signingKey.")
        if not isinstance(public, Ed25519PublicKey):
            raise ReelierError("the receipt's key is not an Ed25519 key")
        signature = base64.b64decode(receipt["signature"]["sig"], validate=True)
        public.verify(signature, digest(receipt["record"]).encode())
    except InvalidSignature:
        raise ReelierError("the signature does not match: the receipt was changed", remedy=_DISTRUST) from None
    except (AttributeError, KeyError, TypeError, ValueError, UnsupportedAlgorithm):
        raise ReelierError("the receipt's signature or key is damaged", remedy=_DISTRUST) from None
    # The signature covers only the record, so everything beside it must be just what signing would put there.
    expected = _receipt(receipt["record"], signature, public) | {"share": True}
    for key, value in receipt.items():
        if key not in expected or not same(value, expected[key]):
            raise ReelierError(f"the signature does not vouch for the receipt's {brief(key)}", remedy=_DISTRUST)
    return _key_id(public)


def _read_receipt(text: str) -> dict[str, Json]:
    receipt = parse_json(text)
    if not isinstance(receipt, dict) or not isinstance(receipt.get("record"), dict):
        raise ReelierError("this is not a signed receipt", remedy="Make one with reelier push SKILL --to DIR.")
    if "signature" not in receipt:
        raise ReelierError("the receipt has no signature", remedy=_DISTRUST)
    # Parsing forgets a repeated key and a number's last digits, and another reader might show just those.
    json.loads(
        text.strip("\ufeff \t\r\n"), object_pairs_hook=_refuse_repeats, parse_float=_refuse_rounding, parse_int=str
    )
    return receipt


def _refuse_repeats(pairs: list[tuple[str, Json]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise ReelierError(f"the receipt has the key {brief(key)} twice", remedy=_DISTRUST)
        seen.add(key)


def _refuse_rounding(number: str) -> None:
    if re.search(r"[eE][+-]?\d{4}", number) or Decimal(number) != Decimal(repr(float(number))):
        raise ReelierError(f"the number {one_line(number, 40)} has digits that were not signed", remedy=_DISTRUST)


def _key_id(public: "Ed25519PublicKey") -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    return hashlib.sha256(public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).hexdigest()[:16]


def _make_key(path: Path) -> None:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from filelock import FileLock

    pem = Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Two first uses at once must end with one key, or one of them signs with a key that is lost.
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write_atomic(path, pem, private=True)
    except OSError as error:
        raise ReelierError(f"cannot make a signing key: {error.strerror}", path=path) from None


def _read_key(path: Path) -> "Ed25519PrivateKey":
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = load_pem_private_key(read_text(path, limit=1 << 20).encode(), password=None)
    except (TypeError, ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        remedy = "Restore it, or move it away to start signing with a new key."
        raise ReelierError("this is not an unencrypted Ed25519 private key", path=path, remedy=remedy)
    return key


def _own_key(folder: Path) -> "Ed25519PublicKey | None":
    """This user's public key, or None. It never creates one, since verifying needs none."""
    try:
        return _read_key(folder / KEY_FILE).public_key()
    except ReelierError:
        return None
