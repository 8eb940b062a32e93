"""`reelier verify`."""

from pathlib import Path

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.cli.printing import Printer, error_text
from reelier_tui.receipts.signing import verify_file


@click.command("verify")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> int:
    """Check a signed receipt, as its page or its JSON, offline. Exits 1 unless it is as it was signed."""
    out = Printer()
    try:
        verified = verify_file(file)
    except ReelierError as error:
        out.line(("NOT VERIFIED", "bold red"), "  ", error_text(error))
        return 1
    out.line(("VERIFIED", "bold green"), "  ", verified.says)
    out.line("Signed by the key ", (verified.key_id, "bold"), f", which is {'' if verified.mine else 'not '}yours.")
    out.line((verified.caveat, "dim"))
    return 0
