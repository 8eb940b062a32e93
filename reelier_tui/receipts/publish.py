"""A receipt as files for any static host."""

from collections.abc import Mapping

from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.page import address, page
from reelier_tui.receipts.share import shareable
from reelier_tui.receipts.signing import Signer


def receipt_files(record_json: Mapping[str, Json], signer: Signer) -> dict[str, str]:
    """The page and its signed JSON, by file name. One run and one key always give the same files."""
    receipt = signer.sign(shareable(record_json))
    name = address(receipt)
    return {f"{name}.html": page(receipt), f"{name}.json": dump_json(receipt, indent=2) + "\n"}
