"""Writes a step's assertions, which should hold on fresh data and fail on an error."""

import re
from collections.abc import Iterator

from reelier_tui.base.values import MISSING, Json, Location, as_text, type_name
from reelier_tui.compiler.analysis.heuristics import is_id_key, key_words, stems
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.analysis.value_index import SERIES, TEXT_WRAPPERS, inner_json, views_of
from reelier_tui.compiler.extractors.regex_anchors import literally
from reelier_tui.safety.effects import judge
from reelier_tui.safety.secret_names import MASK
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.skill.checks import read_check
from reelier_tui.skill.failures import ERROR_NOTES, SUCCESS_KEYS
from reelier_tui.skill.model import Effect
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.sign_in import is_login_url
from reelier_tui.transcripts.recording import Call, Kind

_CONFIRMATION = re.compile(
    r"(?i)\b(?:sent|posted|delivered|published|submitted|created|added|saved|stored|uploaded|updated|assigned|scheduled"
    r"|queued|closed|merged|moved|archived|deleted|removed)\b|^(?:ok|done|success)\b"
)

_ALL_IS_WELL = ("success", "SUCCESS", "ok", "OK", "healthy", "Healthy", "UP")
_WRAPPERS = word_set("data result response payload")
_ASIDES = ERROR_NOTES | word_set("warnings meta metadata links _links extensions columns fields ok success")
_MORE = set(map(key_words, ("has_more", "has_next", "has_next_page", "incomplete_results", "truncated", "more")))
_HAVE_STATES = word_set("status state build run job pipeline deploy deployment check test task")
_LISTS = word_set("list search find query log history recent")
_DOCUMENTS = word_set("file document doc page content url fetch note")
_RAW_CONTENT = word_set("file blob raw cat tail")
_ABOUT_ERRORS = word_set("error exception crash failure log console stderr trace")
_MAY_SAY_NOTHING = _RAW_CONTENT | word_set("diff output console exec execute run command eval evaluate sql grep glob")


def assertions_for(call: Call) -> list[str]:
    """The assertions for a call. Each holds of its recorded result, and a part that was cut gives none."""
    # A command seldom prints its status, and a write's may be 201 or 204.
    is_open = call.from_shell and not call.result.status and call.tool not in ("http.get", "http.head")
    checks = ["status < 300" if is_open else f"status == {call.result.status or 200}"]
    checks += [text for text in _no_error(call) if _holds(text, call)][:1]
    view = next(iter(views_of(call)), None)
    if view and not call.result.printed and not view.root.startswith("header."):
        checks += [text for text in _about(view.root, view.value, call) if _holds(text, call)]
    return checks


def _holds(text: str, call: Call) -> bool:
    return MASK not in text and read_check(text).evaluate(call.result, EMPTY_SCOPE).ok


def _no_error(call: Call) -> Iterator[str]:
    """The assertions that the result is no error, the strictest first."""
    is_http, value = call.kind is Kind.HTTP, call.result.json
    url = call.args["url"].partition("?")[0] if is_http else ""
    if call.result.body is None and is_login_url(url):
        return
    words = key_words(url.rstrip("/").rpartition("/")[2] if is_http else call.tool)
    is_content = not _ABOUT_ERRORS.isdisjoint(words) or not _RAW_CONTENT.isdisjoint(words)
    if _writes(call) or not is_content or (isinstance(value, dict) and _is_api_answer(value, words)):
        yield "result is not an error"
    yield "content is not an error"


def _is_api_answer(value: dict[str, Json], words: tuple[str, ...]) -> bool:
    """Whether the object holds content or a list of it, and is not itself a file or a report of errors."""
    return "error" not in words and "errors" not in value and any(isinstance(item, list) for item in value.values())


def _writes(call: Call) -> bool:
    judgement = judge(call.tool, call.args, call.annotations)
    return judgement.effect is not Effect.READ and not judgement.unknown


def _about(root: str, value: Json, call: Call) -> Iterator[str]:
    if root == SERIES:
        yield r'body matches /^(?:\{(?!\s*"error")|$)/'
    elif root == "structured" and isinstance(value, dict) and (key := _text_wrapper(value)):
        yield from _in_text(f"structured.{key}", value[key], call)
    elif isinstance(value, dict):
        yield from _flags(root, value, call)
        if main := _main_field(value, call):
            yield f"{path_text(root, main[0])} is {main[1]}"
    elif isinstance(value, list):
        yield f"{root} is array"
    elif isinstance(value, str) and root == "body":
        yield from _in_text(root, value, call)
    elif value is not None:
        yield f"{root} is {type_name(value)}"


def _text_wrapper(value: dict[str, Json]) -> str | None:
    """The key of `{"result": "…"}`, as which some servers send a text result once more."""
    key = next(iter(value), "")
    return key if len(value) == 1 and (key,) in TEXT_WRAPPERS and isinstance(value[key], str) else None


def _in_text(path: str, text: str, call: Call) -> Iterator[str]:
    inner = MISSING if _is_document(call) else inner_json(text)
    if isinstance(inner, dict) and len(as_text(inner)) * 3 > len(text.strip()) - 600:
        yield from _about(f"{path}|json", inner, call)
    elif test := _about_text(text, call):
        yield f"{path} {test}"


def _flags(root: str, value: dict[str, Json], call: Call) -> Iterator[str]:
    """Assertions that the call succeeded, and that there is no further page."""
    yield from (f"{path_text(root, (key,))} == true" for key in SUCCESS_KEYS if value.get(key) is True)
    if value.get("error", "") is None and _writes(call):
        # The error of a record that is read is data. That of one just written is the write's.
        yield f"{root}.error is null"
    if value.get("status") in _ALL_IS_WELL and _is_envelope(value, call):
        yield f'{root}.status == "{value["status"]}"'
    nested = [
        ((key, name), item)
        for key, part in value.items()
        if isinstance(part, dict) and re.search("(?i)pag|meta", key)
        for name, item in part.items()
    ]
    for at, item in [*(((key,), item) for key, item in value.items()), *nested]:
        words = key_words(at[-1])
        if item is False and words in _MORE:
            yield f"{path_text(root, at)} == false"
            return
        if item is True and words == ("is", "last"):
            yield f"{path_text(root, at)} == true"
            return
        if (
            item in (None, "")
            and words[:1] == ("next",)
            and set(words[1:]) <= {"page", "cursor", "token", "url", "link"}
        ):
            yield f"{path_text(root, at)} " + ("is null" if item is None else '== ""')
            return


def _is_envelope(value: dict[str, Json], call: Call) -> bool:
    """Whether the object's `status` is the call's own. That of a build or a payment is data, and may change."""
    if not {"data", "response", "payload"}.isdisjoint(value):
        return True
    name = call.args["url"].partition("?")[0][-60:] if call.kind is Kind.HTTP else call.tool
    of_a_thing = any(is_id_key(key) and key_words(key)[0] not in ("request", "trace", "next") for key in value)
    return not of_a_thing and (value["status"].lower() == "ok" or _HAVE_STATES.isdisjoint(key_words(name)))


def _main_field(value: dict[str, Json], call: Call, at: Location = ()) -> tuple[Location, str] | None:
    """The location and type of the field that holds the object's substance: its list, or else its id."""
    given = set(stems(as_text(call.args)[:2000])) - {word for key in call.args for word in stems(key)}
    # A key that is data, such as a date or the name that was asked for, will be another tomorrow.
    fields = {
        key: item
        for key, item in value.items()
        if item is not None
        and re.fullmatch(r"[A-Za-z_]+", key)
        and (key.islower() or not key[0].isupper() or key.lower() not in given)
    }
    telling = {key: item for key, item in fields.items() if key not in _ASIDES}
    ids = [key for key in telling if key in ("id", "key", "number", "uuid", "sha")]
    lists = [key for key, item in telling.items() if isinstance(item, list)]
    if lists and not ids:
        return (*at, max(lists, key=lambda key: bool(telling[key]))), "array"
    for key, item in telling.items():
        if not ids and isinstance(item, dict) and (key in _WRAPPERS or len(telling) == 1) and len(at) < 3:
            return _main_field(item, call, (*at, key)) or ((*at, key), "object")
    if at and not ids and any(not re.fullmatch(r"[a-z_]\w*", key) for key in value):
        return None
    steady = ids or [key for key in telling if is_id_key(key) and "next" not in key.lower()] or list(telling)
    if not steady and not any(value.get(key) is True for key in SUCCESS_KEYS):
        steady = [key for key in fields if key in ("status", "message")]
    return ((*at, steady[0]), type_name(fields[steady[0]])) if steady else None


def _is_document(call: Call) -> bool:
    """Whether the call returns somebody's content, so that its first line is not the tool's own heading."""
    words = key_words(call.tool)
    if "logs" in split_words(call.tool):
        return True
    return not _DOCUMENTS.isdisjoint(words) and _LISTS.isdisjoint(words) and "content" not in words[:1]


def _about_text(text: str, call: Call) -> str:
    """A test of the text's form, or "" where it has none and may be empty."""
    line, _, rest = text.lstrip().partition("\n")
    given = set(stems(" ".join(map(as_text, call.args.values()))[:2000]))
    words = key_words(call.tool)
    lists = not _LISTS.isdisjoint(words) or (bool(words) and not call.tool.lower().endswith(words[-1]))
    may_be_empty = lists or not _MAY_SAY_NOTHING.isdisjoint(words)
    not_empty = "" if may_be_empty else r"matches /\S/"
    if _is_document(call) and not _writes(call):
        return not_empty
    if title := re.match(r"(#{1,4}) ([A-Za-z]+)", line):
        # Its first word is the tool's own where the tool's name has it too. Any other may be data.
        own = title[1] == "#" and set(stems(title[2])) <= set(words) - given
        opening = title[0] if own else "#+ (?!Error)"
        return _or_empty(opening) if lists else f"matches /^\\s*{opening}/"
    if line.startswith("[{"):
        return _or_empty(r"\[")
    heading = re.match(r"ID:(?= )|(?!No )[A-Z][a-z]+(?:['’]s)?(?: [a-z]+){0,4}:(?=\s|\Z)", line)
    is_field = bool(heading and line[heading.end() :].strip())
    if heading and not (is_field and " " in heading[0]) and given.isdisjoint(stems(heading[0])):
        if lists or (not is_field and re.match(r"\s*(?:[-*•#]|\d+\.)", rest)):
            return _or_empty(literally(heading[0]))
        return f'contains "{heading[0]}"'
    if counted := re.match(r"(Found|Showing|Total:?) \d", line):
        return _or_empty(rf"{counted[1]} \d")
    if (columns := re.match(r"\|? *[A-Za-z_]+(?: *[|\t,] *| {2,})[A-Za-z_]+", line)) and _heads_table(line, rest):
        return _or_empty(re.sub(" +", " *", literally(columns[0])))
    if not lists and (lead := re.match(r"(?:Successfully|[A-Z][a-z]+ed|[a-z]+(?= [0-9a-f]{7,}\b)) ", line)):
        return f"matches /^{lead[0]}/"
    if _writes(call) and not rest.strip() and (done := _CONFIRMATION.search(line[:80])):
        # A word that the call was given may be only an echo.
        return rf"matches /\b{done[0].lower()}/i" if given.isdisjoint(stems(done[0])) else not_empty
    return not_empty


def _heads_table(line: str, rest: str) -> bool:
    return not re.search(r"\d", line) and bool(re.search(r"\d|---", rest.partition("\n")[0]))


def _or_empty(opening: str) -> str:
    """A test for a text that starts with `opening`, or that is "No results" or empty, as an empty list often is."""
    return rf"matches /^\s*(?:{opening}|No (?!such|access)|$)/"
