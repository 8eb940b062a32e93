"""Writes the three jobs in skills/ again: recorded against the demo, compiled, and finished in the resolver."""

from datetime import UTC, datetime
from pathlib import Path

from reelier_tui.demo.finish import JOBS, compile_job, finish
from reelier_tui.demo.project import scratch_project
from reelier_tui.demo.server import API_PORT
from reelier_tui.workspace.sidecars import baseline_path

SKILLS = Path(__file__).parents[1] / "skills"
RECORDED = datetime(2026, 3, 11, 9, tzinfo=UTC)
HOW = """
It runs against the demo's made-up company. From the repository's root:

    reelier run skills/{name}.skill.md --wrap "python -m reelier_tui.demo.server{flags}"
"""

with scratch_project(start=RECORDED, api_port=API_PORT) as demo:
    for name in JOBS:
        file = finish(compile_job(demo, name)).file
        flags = f" --api-port {API_PORT}" if any(step.is_http for step in file.skill.steps) else ""
        title = f"\n# {name}\n"
        text = file.skill.text.replace(title, title + HOW.format(name=name, flags=flags), 1)
        (SKILLS / file.path.name).write_bytes(text.encode())
        (SKILLS / baseline_path(file).name).write_bytes(baseline_path(file).read_bytes())
