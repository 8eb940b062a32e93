import os
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import cache_dir
from reelier_tui.transcripts import index, parallel, summary
from reelier_tui.transcripts.discovery import roots
from reelier_tui.transcripts.index import scan, summarise
from tests.support.world import wait_for
from tests.transcripts.builders import FORMATS, Step, claude_code, configure_opencode, opencode_session, record, write

GET = Step("wiki", "get")
TOKEN = "ghp_" + "a1B2" * 9


def sessions(project, *dirs):
    return [session for progress in scan(project, dirs) for session in progress.sessions]


@pytest.fixture
def reads(monkeypatch):
    """The sessions that were really read."""
    paths, real = [], summary._summary
    monkeypatch.setattr(summary, "_summary", lambda path, *rest: paths.append(path) or real(path, *rest))
    return paths


def test_every_agents_folder_is_found(home, project):
    for agent in FORMATS.keys() - {"opencode"}:
        record(home, agent, ["Go", GET])
    configure_opencode(home, "wiki")
    opencode_session(home / ".local/share/opencode/opencode.db", "ses_1", ["Go", GET])
    call = [{"t": "call", "i": 0, "tool": "get"}, {"t": "result", "i": 0, "ok": True}]
    write(project / ".reelier/traces/go-1.jsonl", call)
    found = sessions(project)
    assert sorted((session.agent, session.replayable) for session in found) == [
        (agent, 1) for agent in sorted([*FORMATS, "trace"])
    ]
    assert len(roots(project)) == len(found)
    assert all(any(Path(session.path).is_relative_to(root) for root in roots(project)) for session in found)


def test_a_moved_folder_is_followed(home, project, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "moved/.codex"))
    path = record(home / "moved", "codex", ["Go"])
    record(home, "codex", ["Not this"])
    assert [session.path for session in sessions(project)] == [path]


def test_a_second_scan_reads_only_what_changed(home, project, reads):
    paths = [record(home, "claude-code", [f"Task {n}"], f"s{n}") for n in range(4)]
    for n, path in enumerate(paths):
        os.utime(path, (1e9 + n, 1e9 + n))
    first = sessions(project)
    assert [session.path for session in first] == reads == paths[::-1]
    reads.clear()
    assert (list(scan(project)), reads) == ([(4, 4, tuple(first))], [])

    os.unlink(paths[0])
    write(Path(paths[1]).with_suffix("") / "subagents/agent-1.jsonl", claude_code(["Brief", GET]))
    known, changed = scan(project)
    assert (known.done, known.total, known.sessions) == (2, 3, tuple(first[:2]))
    assert (changed.done, [session.replayable for session in changed.sessions], reads) == (3, [1], [paths[1]])
    assert "s0.jsonl" not in (cache_dir() / "index.json").read_text()


def test_only_the_session_that_grew_is_read_from_a_database(home, project, reads):
    store = home / ".local/share/opencode/opencode.db"
    for key in ("ses_1", "ses_2"):
        opencode_session(store, key, ["Go", GET])
    assert [session.replayable for session in sessions(project)] == [0, 0]
    configure_opencode(home, "wiki")
    assert [session.replayable for session in sessions(project)] == [1, 1]
    reads.clear()
    opencode_session(store, "ses_2", [GET], start=50)
    assert ([session.replayable for session in summarise(store)], reads) == ([1, 2], [f"{store}#ses_2"])


def test_a_scan_that_is_given_up_keeps_its_work(home, project, reads, monkeypatch):
    monkeypatch.setattr(index, "_BATCH_SECONDS", -1)
    for n in range(3):
        record(home, "pi", ["Go"], f"s{n}")
    scanning = scan(project)
    assert [next(scanning).done, next(scanning).done] == [0, 1]
    scanning.close()
    assert (len(sessions(project)), len(reads)) == (3, 3)


@pytest.mark.parametrize("content", ["", "[]", '{"format": 9, "version": "", "files": {}}', "\0{"])
def test_a_bad_index_is_made_again(home, project, content):
    record(home, "pi", ["Go"])
    expected = sessions(project)
    (cache_dir() / "index.json").write_text(content)
    assert sessions(project) == expected


def test_an_index_with_one_changed_value_is_made_again(home, project):
    record(home, "pi", ["Count the apples"])
    expected, index = sessions(project), cache_dir() / "index.json"
    index.write_text(index.read_text().replace("apples", "pears"))
    assert sessions(project) == expected


def test_a_cache_that_cannot_be_written_does_not_stop_a_scan(home, project):
    cache_dir().parent.mkdir(parents=True, exist_ok=True)
    cache_dir().write_text("in the way")
    record(home, "pi", ["Go"])
    assert len(sessions(project)) == 1


def test_named_folders_replace_the_usual_ones(home, project):
    record(home, "pi", ["Not this"])
    path = record(home / "copies", "claude-code", ["Go"])
    write(Path(path).with_suffix("") / "subagents/agent-1.jsonl", claude_code(["Brief", GET]))
    write(home / "copies/package.json", [{"name": "no transcript"}])
    assert [(session.path, session.replayable) for session in sessions(project, home / "copies")] == [(path, 1)]
    with pytest.raises(ReelierError, match="no such folder"):
        sessions(project, home / "nowhere")


def test_an_unknown_file_in_an_agents_folder_is_named(home, project):
    folder = home / ".codex/sessions"
    write(folder / "new.jsonl", [{"kind": "next year's"}])
    write(folder / "empty.jsonl", [])
    [session] = sessions(project)
    assert (session.agent, session.title) == ("codex", "new.jsonl")
    assert "layout" in session.problem
    assert summarise(folder / "new.jsonl") == [session]


def test_twins_are_listed_once(home, project):
    plain = Path(record(home, "codex", ["Go"]))
    packed = plain.with_name(plain.name + ".zst")
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    assert [session.path for session in sessions(project)] == [str(plain)]
    plain.unlink()
    assert [(session.path, session.title) for session in sessions(project)] == [(str(packed), "Go")]


def test_side_files_and_deleted_files_are_no_sessions(home):
    side = write(home / ".claude/projects/-atlas/s1/tool-results/out.json", claude_code(["Looks like one"]))
    assert summarise(Path(side)) == summarise(home / ".claude/projects/-atlas/gone.jsonl") == []


def test_secrets_reach_neither_the_list_nor_the_index(home, project):
    login = Step("db", "login", {"account": {"password": "hunter2-Tango"}})
    record(home, "claude-code", [f"\x1b[31mUse {TOKEN} and hunter2-Tango", login])
    [session] = sessions(project)
    stored = (cache_dir() / "index.json").read_text().lower()
    assert session.title.startswith("␛[31mUse ")
    assert "a1b2a1b2" not in stored
    assert "tango" not in stored


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(home, project):
    path = Path(record(home, "claude-code", ["Fetch alpha", GET]))
    before = path.stat()
    assert [session.title for session in sessions(project)] == ["Fetch alpha"]
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text(path.read_text().replace("alpha", "omega"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [session.title for session in sessions(project)] == ["Fetch omega"]


def test_a_first_scan_on_several_cores_gives_the_same_and_a_second_loads_no_reader(home, project):
    for n in range(40):
        os.utime(record(home, "codex", ["Go", *[GET] * n], f"s{n}"), (1e9 - n, 1e9 - n))
    code = (
        "import pathlib, sys; from reelier_tui.transcripts.index import scan;"
        "print(sorted(s.replayable for p in scan(pathlib.Path()) for s in p.sessions),"
        " 'reelier_tui.transcripts.read' in sys.modules)"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", code], text=True).strip() for _ in range(2)]
    assert outputs == [f"{list(range(40))} {loaded}" for loaded in (True, False)]


forking = pytest.mark.skipif(sys.platform != "linux", reason="a scan forks only on Linux")


@forking
@pytest.mark.parametrize(("count", "size"), [(0, 1), (1, 1), (40, 200_000), (2500, 1)])
def test_shared_work_gives_each_result_once(count, size):
    done = parallel.map_forked(lambda n: str(n) * size, range(count), 3)
    assert sorted(done) == [(n, str(n) * size) for n in range(count)]


@forking
def test_the_work_of_a_fork_that_dies_is_done_anyway(home):
    parent = os.getpid()

    def work(n):
        if os.getpid() != parent:
            (home / "died").touch()
            os._exit(1)
        wait_for((home / "died").exists)
        return -n

    assert sorted(parallel.map_forked(work, range(6), 2)) == [(n, -n) for n in range(6)]
