"""A form gives what was typed, refuses what its schema rules out, and survives any schema."""

import random
import re
from datetime import UTC, datetime

import pytest
from jsonschema import Draft202012Validator

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.urls import fill_arguments
from reelier_tui.tui.forms.layout import Layout, Look
from reelier_tui.tui.widgets.lines import cells, plain
from reelier_tui.workspace.forms import editing
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.fields import Kind
from reelier_tui.workspace.forms.holes import Holes
from reelier_tui.workspace.forms.request import RequestDraft
from reelier_tui.workspace.forms.text import Text

VALUES = {"n": 42, "word": "a b&c", "user": {"login": "ana"}, "ids": [1, 2], "api_token": "tok_9f8e7d6c5b4a"}
HOLES = Holes(Scope(Clock(datetime(2026, 3, 13, tzinfo=UTC)), VALUES))
TEXT, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}


def one(field, **more):
    return Draft({"type": "object", "properties": {"x": field}, **more}, holes=HOLES)


def typed(draft, *texts):
    for index, text in enumerate(texts):
        assert not index or editing.move(draft, 1, to_type=True)
        for character in text:
            editing.insert(draft, character)
    return draft


def screen(draft, width=70):
    lines = Layout(draft, Look(width, True, True, False, 0, "", lambda _: ()), 1).lines
    return "\n".join(plain(line).rstrip() for line in lines)


@pytest.mark.parametrize(
    ("field", "text", "sent"),
    [
        (TEXT, "007", '"007"'),
        (TEXT, "null", '"null"'),
        (INTEGER, "9" * 40, "9" * 40),
        (INTEGER, "7" * 4400, None),
        (NUMBER, "0.10000000000000000001", None),
        ({"type": "number", "multipleOf": 0.01}, "1.10", None),
        ({"type": "boolean"}, "f", "false"),
        ({"enum": ["open", "opened", 3]}, "open", '"open"'),
        ({"enum": ["1", 1]}, "1", "1"),
        ({"anyOf": [{"const": "up"}, {"const": "down"}, {"type": "null"}]}, "d", '"down"'),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "5", "5"),
        ({"type": ["string", "number"]}, "5", "5"),
        ({"type": ["string", "number"]}, '"5"', None),
        ({}, "some words", '"some words"'),
        ({"type": "array", "items": INTEGER}, "5", "[5]"),
        ({"type": "array", "items": INTEGER}, "[5,6]", None),
        ({"type": "string", "format": "date-time"}, "{{now}}", '"{{now}}"'),
        (INTEGER, "{{n}}", '"{{n|json}}"'),
        ({"type": "array", "items": INTEGER}, "{{ids}}", '"{{ids|json}}"'),
        ({"type": "string", "pattern": "("}, "a", '"a"'),
        ({"$ref": "https://example.invalid/schema.json"}, "[1]", None),
        ({"$ref": "#/properties/x"}, "1", None),
        ({"oneOf": [{"$ref": "a.json"}, {"$ref": "b.json"}], "not": {"$ref": "#/nowhere"}}, "1", None),
    ],
)
def test_typed_text_becomes_json_with_all_its_digits(field, text, sent):
    draft = one(field)
    editing.insert(draft, text)
    assert dump_json(draft.arguments()["x"]) == (sent or text)


@pytest.mark.parametrize(
    ("field", "text", "problem"),
    [
        (INTEGER, "1.5", "must be a whole number"),
        (INTEGER, "1.00000000000000000001", "must be a whole number"),
        (NUMBER, "NaN", "must be a number"),
        ({"type": "number", "maximum": 1}, "1.00000000000000000001", "must be at most 1"),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, "0", "must be more than 0"),
        ({"anyOf": [INTEGER | {"minimum": 1}, {"type": "null"}]}, "0", "must be at least 1"),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "x", "must be a whole number or null"),
        ({"type": "string", "enum": ["open", "opened"]}, "op", "must be open or opened"),
        ({"type": "string", "maxLength": 2}, "abc", "takes at most 2 characters"),
        ({"type": "string", "pattern": r"^\d+$"}, "٣", r"must match /^\d+$/"),
        ({"type": "string", "pattern": "^(a|a)+$"}, "a" * 60 + "!", "takes too long to check against /^(a|a)+$/"),
        ({"type": "string", "format": "date"}, "2026-02-30", "must be a date such as 2026-03-13"),
        ({"type": "integer", "maximum": 10}, "{{n}}", "must be at most 10"),
        (INTEGER, "{{word}}", "must be a whole number"),
        (TEXT, "{{nobody}}", "cannot be filled: {{nobody}} has no value"),
        ({}, '{"a": 1', "is not JSON: expecting ',' delimiter at column 8"),
        ({}, '{"a": 1, "a": 2}', 'has the key "a" twice'),
        ({"type": "array", "items": INTEGER}, '[1, "b"]', "1 must be a whole number"),
    ],
)
def test_a_value_that_is_ruled_out_is_refused_at_its_field_and_kept(field, text, problem):
    draft = typed(one(field), text)
    assert draft.refuse() and draft.problems == {draft.cursor: problem} and draft.cursor.text.value == text
    with pytest.raises(ReelierError, match=r"^x: "):
        draft.arguments()


def test_left_out_empty_and_null_are_three_things_and_the_text_comes_back():
    draft, seen = one({"type": ["string", "null"], "default": "main"}), []
    for _ in range(3):
        seen.append((draft.arguments(), re.split(" {2,}", screen(draft))[1]))
        editing.cycle_presence(draft)
    assert seen == [({}, "left out, so main"), ({"x": ""}, '"" empty'), ({"x": None}, "null")]
    typed(draft, "dev")
    for _ in range(3):
        editing.cycle_presence(draft)
    assert draft.arguments() == {"x": "dev"}


def test_nested_fields_come_from_references_and_a_missing_one_gets_the_cursor():
    node = {"properties": {"name": TEXT, "size": INTEGER, "child": {"$ref": "#/$defs/n"}}, "required": ["name", "size"]}
    draft = typed(one({"type": "array", "items": {"$ref": "#/$defs/n"}}, **{"$defs": {"n": node}}), "a", "1", "b")
    assert draft.refuse() and (draft.cursor.name, draft.problems[draft.cursor]) == ("size", "needs a value")
    assert typed(draft, "2").arguments() == {"x": [{"name": "a", "size": 1, "child": {"name": "b", "size": 2}}]}
    editing.remove(draft)
    assert draft.arguments() == {"x": []}


def test_a_schema_of_several_shapes_is_json_and_is_judged_by_the_nearest():
    shapes = [
        {"properties": {"kind": {"const": kind}, "n": of}, "required": ["kind"]}
        for kind, of in (("a", TEXT), ("b", INTEGER))
    ]
    draft = Draft({"oneOf": shapes}, {"kind": "b", "n": "x"})
    assert draft.is_json and list(draft.problems.values()) == ["n must be a whole number"]


def test_switching_to_json_loses_nothing_and_bad_json_stays():
    draft = typed(Draft({"properties": {"n": INTEGER, "m": {}}}), "1x", "[1,")
    draft.switch()
    draft.switch()
    assert [entry.text.value for entry in draft.stops] == ["1x", "[1,"]
    draft.switch()
    typed(draft, ', "other": 1.50,')
    with pytest.raises(ReelierError, match="not JSON"):
        draft.switch()
    editing.delete(draft, lambda text: text.caret - 1)
    draft.switch()
    assert not draft.is_json and dump_json(draft.value()) == '{"n":"1x","m":"[1,","other":1.50}'


def test_a_begun_hole_is_completed_and_shows_what_it_gives():
    draft = typed(one(TEXT), "by {{user.l")
    editing.complete(draft, *editing.completions(draft))
    assert draft.arguments() == {"x": "by {{user.login}}"} and '→ "by ana"' in screen(draft)


def test_secrets_are_masked_in_fields_in_json_and_in_what_a_hole_gives(monkeypatch):
    monkeypatch.setenv("SOME", "plain-words")
    inner = {"properties": {"code": {"type": "string", "format": "password"}}}
    fields = {
        "password": TEXT,
        "pin": INTEGER | {"writeOnly": True},
        "more": inner,
        "a": TEXT,
        "b": TEXT,
        "token": TEXT,
    }
    secrets = ("hunter", "4711", 'x"yzzy')
    draft = typed(Draft({"properties": fields}, holes=HOLES), *secrets, "{{env.SOME}}", "{{api_token}}", "{{word}}")
    shown = screen(draft)
    draft.switch()
    shown += screen(typed(draft, ', "more": {"code": "xyzzy2"}, "api_key": "half typed'))
    assert [text for text in ("hunter", "4711", "yzzy", "plain-words", "9f8e", "half", "a b&c") if text in shown] == []
    assert shown.count("{{word}}") == 2


def test_a_request_is_spelt_as_a_step_spells_it():
    draft = RequestDraft("http.post", holes=HOLES)
    typed(draft, "http://h/{{n}}?a=1#top", "q &", "{{word}} =", "", "X-Id", "7", "", '{"n": 1.0}')
    args = draft.arguments()
    assert (draft.tool, args["headers"], dump_json(args["body"])) == ("http.post", {"X-Id": "7"}, '{"n":1.0}')
    assert fill_arguments(draft.tool, args, HOLES.scope)["url"] == "http://h/42?a=1&q%20%26=a%20b%26c%20%3D#top"
    assert RequestDraft(draft.tool, args, holes=HOLES).arguments() == args
    refused = RequestDraft(args={"url": "h/a", "headers": {"a b": "", "c": "d\ne"}}).problems
    assert [entry.name for entry in refused] == ["url", "a b", "c"]


def test_a_name_given_twice_or_not_at_all_is_refused():
    draft = typed(RequestDraft(), "http://h", "a", "1", "a", "2", "b", "3")
    draft.cursor = draft.cursor.key
    editing.delete(draft, lambda text: 0)
    assert list(draft.problems.values()) == ["has the name of another field", "needs a name"]


def test_typing_into_a_list_of_itself_comes_to_an_end():
    draft = typed(one({"type": "array", "items": {"$ref": "#/properties/x"}}), "1")
    assert list(draft.problems.values()) == ["must be a list"]


def test_a_named_list_is_removed_from_its_name():
    draft = Draft({"additionalProperties": {"type": "array"}}, {"a": [1], "b": []})
    editing.remove(draft)
    assert draft.arguments() == {"b": []}


NAMES = ["a", "b", "c", "", "password", "[/x]\x1b"]
SCALARS = [
    '""',
    '"a"',
    '"1"',
    '"true"',
    '" 日本\\n\\t"',
    '"{{n}}"',
    '"{{n|json}}"',
    '"[1"',
    "1",
    "0",
    "1.10",
    "-1e3",
    "true",
    "null",
]


def any_value(rng, depth=2):
    if depth and rng.random() < 0.5:
        items = [any_value(rng, depth - 1) for _ in range(rng.randrange(4))]
        return items if rng.random() < 0.4 else {rng.choice(NAMES): item for item in items}
    return parse_json(rng.choice(SCALARS))


def any_schema(rng, depth=3, sloppy=False):
    def inner():
        return any_schema(rng, depth - 1, sloppy)

    makers = [
        lambda: {
            "type": rng.choice(["string", "integer", "number", "boolean", ["string", "null"], ["number", "string"]])
        },
        lambda: {"enum": [any_value(rng, 1) for _ in range(rng.randint(1, 3))]},
        lambda: rng.choice([{}, {"minimum": 1}, {"maxLength": 1}, {"pattern": "^a"}, {"const": 1}, {"minItems": 1}]),
        lambda: {"type": "array", "items": inner()},
        lambda: {rng.choice(["anyOf", "oneOf", "allOf"]): [inner(), inner()]},
        lambda: {"type": "object", "additionalProperties": rng.choice([False, inner()])},
        lambda: {
            "type": "object",
            "properties": {name: inner() for name in rng.sample(NAMES, 3)},
            "required": rng.sample(NAMES, rng.randrange(2)),
        },
    ]
    schema = makers[-1]() if depth == 3 else rng.choice(makers if depth else makers[:3])()
    keywords = """type enum const default required properties items prefixItems anyOf oneOf allOf not if then $ref
        pattern format minimum multipleOf minLength maxItems patternProperties propertyNames dependencies contains
        nullable description additionalProperties uniqueItems $schema $id"""
    for keyword in rng.sample(keywords.split(), rng.randrange(3) if sloppy else 0):
        schema[keyword] = rng.choice([any_value(rng), "#", "#/properties/a", False, [{"$ref": "#"}] * 2, {"$ref": "#"}])
    return schema


@pytest.mark.parametrize("seed", range(3))
def test_any_value_comes_back_from_any_form_and_is_judged_as_the_library_judges_it(seed):
    rng = random.Random(seed)
    for _ in range(150):
        schema, value = any_schema(rng), {name: any_value(rng) for name in rng.sample(NAMES, rng.randrange(4))}
        draft, spelt = Draft(schema, value, holes=HOLES), dump_json(value, sort_keys=True)
        assert dump_json(draft.value(), sort_keys=True) == spelt, schema
        assert (not draft.problems) == Draft202012Validator(schema).is_valid(HOLES.fill(value)), (schema, value)
        draft.switch()
        editing.insert(draft, " ")
        draft.switch()
        assert not draft.is_json and dump_json(draft.value(), sort_keys=True) == spelt, schema


@pytest.mark.parametrize("seed", range(3))
def test_no_schema_and_no_keys_crash_a_form_or_draw_outside_it(seed):
    rng = random.Random(seed)
    actions = [
        lambda draft: editing.insert(
            draft, rng.choice(["a", "1", "{", "{{n}}", "[", "\x1b[2J", "日本語" * 9, "\ud800"])
        ),
        lambda draft: editing.move(draft, rng.choice([1, 1, -1]), to_type=rng.random() < 0.5),
        lambda draft: editing.delete(draft, lambda text: text.caret - rng.choice([1, 99])),
        lambda draft: draft.cursor.kind is Kind.CHOICE and editing.cycle_choice(draft, -1),
        lambda draft: editing.edit(draft, Text.undo),
        *(editing.cycle_presence, editing.remove, editing.take_default, editing.new_line, Draft.refuse, Draft.switch),
    ]
    for _ in range(25):
        draft = Draft(any_schema(rng, sloppy=True) if rng.random() < 0.9 else any_value(rng), holes=HOLES)
        for action in rng.choices(actions, [5, 5, *[1] * 9], k=20):
            try:
                action(draft)
            except ReelierError:
                assert action is Draft.switch
            width = rng.choice([12, 22, 66])
            assert draft.cursor in draft.stops
            assert all(cells(line) <= width and "\x1b" not in line for line in screen(draft, width).split("\n"))
