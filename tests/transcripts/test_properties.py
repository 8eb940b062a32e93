import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.read import read_transcript
from tests.transcripts.builders import FORMATS, Step, blocks, configure_opencode, iso, record, write

# Words that the readers and their sieves look for, where they must mean nothing.
DECOYS = ['"role":"assistant"', '"type":"tool_result"', "mcp__a__b", "WebFetch", "}\n", "\u2028", "c1", '"user"', "é"]
TEXTS = st.lists(st.sampled_from(DECOYS), max_size=3).map(lambda words: "x" + "".join(words) + "x")
STEPS = st.builds(
    Step,
    st.sampled_from([None, "wiki", "team-tracker"]),
    st.sampled_from(["get", "list_all"]),
    st.dictionaries(st.sampled_from(["role", "type", "q"]), TEXTS | st.sampled_from(["assistant", "tool_result"])),
    TEXTS,
    st.sampled_from(["ok", "ok", "failed", "denied", "no result"]),
    TEXTS,
)
ODD_VALUES = [None, True, -1, 1e300, 10**400, "", "x", "\0", "\ud800", [], [None], [{}], {}, {"type": []}]

SCRIPT = ["Go", Step(None, "shell"), Step("my_wiki", "get", {"n": 1}), "On", Step("my_wiki", "put", outcome="failed")]
REQUEST = {
    "method": "POST",
    "url": "http://a.test",
    "headers": [{"name": "A", "value": "b"}],
    "postData": {"text": "a"},
}
SAMPLES = {agent: list(build(SCRIPT)) for agent, (build, _) in FORMATS.items()} | {
    "trace": [
        {"t": "meta", "format": 1, "name": "go", "cwd": "/a", "startedAt": iso(0), "toolAnnotations": {"get": {}}},
        {"t": "call", "i": 0, "ts": iso(1), "tool": "get", "server": "wiki", "args": {}},
        {"t": "result", "i": 0, "ok": True, "ms": 1, "body": {"content": blocks("a")}},
    ],
    "har": [
        {
            "log": {
                "entries": [
                    {
                        "startedDateTime": iso(0),
                        "time": 1,
                        "request": REQUEST,
                        "response": {"status": 200, "content": {"mimeType": "a/b", "text": "a", "size": 1}},
                    }
                ]
            }
        }
    ],
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def check_read_or_refused(path):
    summaries = summarise(path)
    try:
        recording = read_transcript(str(path))
    except ReelierError as error:
        assert error.path
        assert not any(session.replayable for session in summaries)
        return None
    for call in recording.calls:
        assert all(isinstance(text, str) for text in (call.id, call.tool, call.said, call.result.excerpt))
        assert isinstance(call.args, dict)
        assert isinstance(call.result.body, str | None)
    json.dumps([[call.args, call.ms, call.result.to_json()] for call in recording.calls], allow_nan=False)
    return recording, summaries


@pytest.mark.parametrize("agent", FORMATS)
@settings(max_examples=30)
@given(script=st.lists(STEPS | TEXTS, max_size=8))
def test_what_was_written_is_read_and_a_scan_counts_the_same(home, agent, script):
    path = record(home, agent, ["Go", *script])
    worked = [step for step in script if isinstance(step, Step) and step.server and step.outcome == "ok"]
    recording, [session] = check_read_or_refused(Path(path))
    assert [(call.server, call.args, call.result.body) for call in recording.calls if call.replayable] == [
        (step.server, step.args, step.text) for step in worked
    ]
    assert [task.prompt for task in recording.tasks] == ["Go", *(item for item in script if isinstance(item, str))]
    assert (session.replayable, recording.unread) == (len(worked), 0)


@pytest.mark.parametrize("agent", SAMPLES)
@given(data=st.data())
def test_a_value_of_the_wrong_type_is_never_a_traceback(home, agent, data):
    configure_opencode(home, "my_wiki")
    records = json.loads(json.dumps(SAMPLES[agent]))
    for _ in range(data.draw(st.integers(1, 3))):
        spots = list(places(records))
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = copy.deepcopy(data.draw(st.sampled_from(ODD_VALUES)))
    (home / "t.jsonl").write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records))
    check_read_or_refused(home / "t.jsonl")


@pytest.mark.parametrize("agent", SAMPLES)
@settings(max_examples=40)
@given(share=st.floats(0, 1))
def test_a_file_cut_anywhere_counts_the_same_in_a_scan(home, agent, share):
    path = Path(write(home / "t.jsonl", SAMPLES[agent]))
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * share)])
    if read := check_read_or_refused(path):
        recording, [session] = read
        assert session.replayable == sum(call.replayable for call in recording.calls)
        assert recording.unread <= 1
