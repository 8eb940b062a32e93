"""Adds the escaping filter that a hole needs inside a URL, a form, JSON or SQL."""

import re
from urllib.parse import unquote_plus

from reelier_tui.base.values import Json, Location, parse_json, value_at
from reelier_tui.compiler.analysis.literals import with_holes_as
from reelier_tui.safety.query_languages import graphql_signs
from reelier_tui.safety.statements import is_sql
from reelier_tui.skill.holes import Hole, replace_holes, with_filter
from reelier_tui.skill.language.plain_holes import ESCAPES
from reelier_tui.transcripts.request_fields import is_form


def placed(fill: str, args: dict[str, Json], location: Location, start: int, end: int, *, http: bool) -> str:
    """`fill`, with the filter that its holes need at that span of a string argument. A date needs none."""
    text = value_at(args, location)
    if (start, end) == (0, len(text)):
        return fill
    whole, before = with_holes_as(text, "0"), with_holes_as(text, "0", start)

    def filtered(hole: Hole) -> str:
        in_form = http and location == ("body",) and is_form({**args, "body": whole})
        needs_none = not (hole.is_variable or hole.env or (in_form and hole.name and "%" in text[start:end]))
        if needs_none or not ESCAPES.keys().isdisjoint(hole.filters):
            return hole.text
        # A recorded value with escapes in it was bound as it is written, except a secret, which is given anew.
        recorded = "" if hole.env else text[start:end]
        if http and location == ("url",):
            name = "url" if "%2f" in recorded.lower() and "?" not in before else ""
        elif in_form:
            name = "url" if "=" in before.rpartition("&")[2] and "&" not in recorded else ""
            field = unquote_plus(whole[before.rfind("&") + 1 :].partition("&")[0].partition("=")[2])
            if (
                name
                and _inside_quotes(field, unquote_plus(before.rpartition("&")[2].partition("=")[2]), "") == "escape"
            ):
                return with_filter(with_filter(hole.text, "escape"), name)
        elif text[start - 1 : start] + text[end : end + 1] == '""' and _inside_quotes(whole, before, "") == "escape":
            name = "escape"
        else:
            name = _inside_quotes(whole, before, recorded)
        return with_filter(hole.text, name) if name else hole.text

    return replace_holes(fill, filtered)


def _inside_quotes(whole: str, before: str, recorded: str) -> str:
    if re.search(r"""[\\'"]""", recorded):
        return ""
    if re.sub(r"\\.", "", before).count('"') % 2 and (
        isinstance(parse_json(whole), dict | list) or graphql_signs(whole)
    ):
        return "escape"
    return "sql" if before.count("'") % 2 and is_sql(whole) else ""
