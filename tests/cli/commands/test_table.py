import pkgutil

import pytest

from reelier_tui.cli import commands
from reelier_tui.cli.main import main


def test_every_module_has_its_row():
    modules = {module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)}
    assert modules == set(commands.COMMANDS)


@pytest.mark.parametrize("name", [*commands.COMMANDS, *commands.ALIASES])
def test_every_row_has_its_command(name, capsys):
    assert main([name, "--help"]) == 0
    assert capsys.readouterr().out.startswith(f"Usage: reelier {name} ")
