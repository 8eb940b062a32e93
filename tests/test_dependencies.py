"""What the product imports is declared, bounded and public."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
REQUIREMENTS = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
NUMBERED_BY_DATE = {"regex", "tzdata"}


def third_party_imports():
    """Each imported name as a list, such as ["rich", "text", "Text"]."""
    names = set()
    for file in (ROOT / "reelier_tui").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    paths = [name.split(".") for name in names]
    return [path for path in paths if path[0] not in {*sys.stdlib_module_names, "reelier_tui"}]


def test_every_import_is_a_public_name_of_a_declared_dependency():
    imports, providers = third_party_imports(), packages_distributions()
    used = {canonicalize_name(name) for path in imports for name in providers[path[0]]}
    assert "textual" in used
    assert used <= {canonicalize_name(requirement.name) for requirement in REQUIREMENTS}
    assert [path for path in imports if any(part.startswith("_") for part in path)] == []


def test_every_dependency_is_bounded():
    for requirement in REQUIREMENTS:
        expected = {">="} if requirement.name in NUMBERED_BY_DATE else {">=", "<"}
        assert {bound.operator for bound in requirement.specifier} == expected, requirement
