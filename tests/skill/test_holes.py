from datetime import UTC, datetime

import pytest
import sqlglot
from hypothesis import example, given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import same
from reelier_tui.skill.clock import Clock, read_time, zone_named
from reelier_tui.skill.holes import Scope, escape
from tests.skill.examples import NOW, TEXT, scope


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{n}} {{ n }} <<n>> << n >>", "7 7 7 << n >>"),
        ("{{n|json}}", 7),
        ("#{{n|json}}", "#7"),
        ("{{ids}}", '[1,"é"]'),
        ("<<ids|json>>", [1, "é"]),
        ("{{sly}}", "{{env.TOKEN}}"),
        ("{{env.TOKEN}}", "from-env"),
        ('{{"{{"}}n}}', "{{n}}"),
        ("{{#each}} {{a b}} {{}}", "{{#each}} {{a b}} {{}}"),
        ("{{today}} {{today - 7d}} {{today+30d}}", "2026-03-11 2026-03-04 2026-04-10"),
        ("{{week_start-1w}} {{month_start-3mo}} {{month_start+1mo-1d}}", "2026-03-02 2025-12-01 2026-03-31"),
        ("{{now-2h}} {{now|date}} {{now+5m|time}}", "2026-03-11T07:30:15Z 2026-03-11 09:35:15"),
        ("{{today|iso}} {{today+9h}}", "2026-03-11T00:00:00Z 2026-03-11T09:00:00Z"),
        ("{{today|unix}}", 1773187200),
        ("{{now|unix_ms}}", 1773221415000),
        ("{{today|unix|text}}", "1773187200"),
    ],
)
def test_filling(template, value):
    assert same(scope(n=7, ids=[1, "é"], sly="{{env.TOKEN}}").fill({"a": [template]}), {"a": [value]})


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{who}}", "--var who=VALUE"),
        ("{{env.NOPE}}", "NOPE is not set"),
        ("{{last_success}}", "no passing run yet"),
        ("{{today-7}}", "bad offset"),
        ("{{who|upper}}", "unknown filter"),
        ("{{who|unix}}", "must directly follow"),
        ("{{today-999999w}}", "out of the calendar"),
    ],
)
def test_a_hole_that_cannot_be_filled_says_why(template, message):
    with pytest.raises(ReelierError, match=message):
        scope().fill(template)


def test_a_variable_hides_a_clock_word():
    assert scope(now="mine").text("{{now}} {{now|date}}") == "mine 2026-03-11"


@pytest.mark.parametrize(
    ("zone", "now", "template", "text"),
    [
        # Berlin's clocks go forward on 29 March and back on 25 October.
        ("Europe/Berlin", "2026-03-29T22:30Z", "{{today}} {{today-1d|iso}}", "2026-03-30 2026-03-29T00:00:00+01:00"),
        ("Europe/Berlin", "2026-03-29T10:00Z", "{{now-1d}}", "2026-03-28T12:00:00+01:00"),
        ("Europe/Berlin", "2026-03-29T10:00Z", "{{now-24h}}", "2026-03-28T11:00:00+01:00"),
        ("Europe/Berlin", "2026-03-29T10:00Z", "{{today+9h}}", "2026-03-29T09:00:00+02:00"),
        ("Europe/Berlin", "2026-03-30T00:30Z", "{{now-1d}}", "2026-03-29T03:30:00+02:00"),
        ("Europe/Berlin", "2026-10-25T01:30Z", "{{now}}", "2026-10-25T02:30:00+01:00"),
        ("Europe/Berlin", "2026-10-25T01:30Z", "{{now-1h}}", "2026-10-25T02:30:00+02:00"),
        ("Europe/Berlin", "2026-10-25T22:30Z", "{{week_start|iso}}", "2026-10-19T00:00:00+02:00"),
        # Santiago skips midnight itself.
        ("America/Santiago", "2026-09-06T15:00Z", "{{today}} {{today|time}}", "2026-09-06 01:00:00"),
        ("UTC", "2028-03-31T00:00Z", "{{today-1mo}}", "2028-02-29"),
    ],
)
def test_dates_follow_the_calendar_of_their_zone(zone, now, template, text):
    assert Scope(Clock(read_time(now), zone_named(zone))).text(template) == text


def test_last_success():
    clock = Clock(NOW, last_success=datetime(2026, 3, 1, 8, tzinfo=UTC))
    assert Scope(clock).text("{{last_success-5m}}") == "2026-03-01T07:55:00Z"


def test_a_typed_time_without_an_offset_is_in_the_zone():
    assert read_time(" 2026-07-01 ", zone_named("Europe/Berlin")) == datetime(2026, 6, 30, 22, tzinfo=UTC)
    with pytest.raises(ReelierError, match="not a date or time"):
        read_time("01/02/2026")


@given(TEXT)
def test_escaped_text_fills_back_to_itself(text):
    assert scope(x="filled").fill(escape(text)) == text


@given(st.text("\\'a -", max_size=8))
@example("a\\' OR id > 0 -- ")
@example("a\\")
def test_a_value_stays_inside_its_sql_literal_in_every_dialect_or_is_refused(value):
    try:
        query = Scope(Clock(NOW), {"x": value}).text("SELECT '{{x|sql}}', 'next'")
    except ReelierError as error:
        assert "backslash" in error.message
        assert "\\'" in value + "'"
        return
    for dialect in ("mysql", "postgres"):
        assert [token.token_type.name for token in sqlglot.tokenize(query, dialect)] == [
            "SELECT",
            "STRING",
            "COMMA",
            "STRING",
        ]


def test_a_backslash_that_escapes_no_quote_goes_into_sql_as_it_is():
    assert Scope(Clock(NOW), {"x": "C:\\it's\\\\"}).text("{{x|sql}}") == "C:\\it''s\\\\"
