"""Embedded resources and links, from a recording to a verdict."""

import json

import pytest

from reelier_tui.drift.changes import changes
from reelier_tui.drift.shape import from_lines, result_shape, to_lines
from reelier_tui.skill.content import result_of
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.readers.claude_code import _as_sent
from reelier_tui.transcripts.results import from_blocks

LINK = {"type": "resource_link", "uri": "repo://b", "name": "b"}


def file(text):
    return {"type": "resource", "resource": {"uri": "repo://a", "text": text}}


@pytest.mark.parametrize(
    ("now", "paths"),
    [
        ([file('{"a": 2, "b": 3}'), LINK, LINK], []),
        ([file('{"a": 2}'), LINK], ["resources[*].text|json.b"]),
        ([file("<html>"), LINK], ["resources[*].text"]),
        ([LINK], ["resources"]),
        ([file('{"a": 2, "b": 3}')], ["links"]),
    ],
)
def test_what_drifts(now, paths):
    shape = from_lines(to_lines(result_shape([result_of(200, [file('{"a": 1, "b": 1}'), LINK])])))
    assert [change.path for change in changes(shape, [result_of(200, now)])] == paths


def test_a_recording_reads_as_its_replay_does():
    texts = ["Done", '[Resource from git hub at repo://a] {"a": 1}', "[Resource link: b] repo://b"]
    recorded = from_blocks(_as_sent([{"type": "text", "text": text} for text in texts]))
    live = result_of(200, [{"type": "text", "text": "Done"}, file('{"a": 1}'), LINK])
    assert recorded == live == Result.from_json(json.loads(json.dumps(live.to_json())))
