"""The request of a `gh api` command."""

import re
from collections.abc import Iterator
from urllib.parse import quote_plus

from reelier_tui.base.values import Json, as_text, parse_json
from reelier_tui.transcripts.recording import Jq
from reelier_tui.transcripts.shell.model import Command, Program, Request
from reelier_tui.transcripts.shell.options import Given, Options, by_name
from reelier_tui.transcripts.shell.words import VARIABLE, Unknowable, file_text, has_variable, literal, variable

_OPTIONS = Options(
    "X,method= f,raw-field= F,field= H,header= p,preview= input= hostname= paginate"
    " q,jq= t,template= i,include silent verbose cache= allow-escape-sequences"
)
_API_VERSION = "2022-11-28"
_PLACEHOLDER = re.compile(r"\{(?:owner|repo|branch)\}|:(?:owner|repo|branch)\b")
_HOSTED = re.compile(r"(?:.+\.)?(github\.com|[^.]+\.ghe\.com)")
"""A host that GitHub runs itself. Any other is an Enterprise Server."""
_KEYWORDS: dict[str, Json] = {"true": True, "false": False, "null": None}


def _read(command: Command) -> list[Request]:
    given = by_name(_OPTIONS.read(command.args), operands="endpoint")
    if len(given["endpoint"]) != 1 or given["endpoint"][0].startswith("\0"):
        raise Unknowable("its endpoint is not in the text")
    endpoint, fields = _without_placeholder(given["endpoint"][0]), _fields(given, command.stdin)
    method = "POST" if fields or given["input"] else "GET"
    method = literal(given["method"][-1], "its method").upper() if given["method"] else method
    if given["paginate"] and (endpoint == "graphql" or method != "GET"):
        raise Unknowable("its pages follow a cursor inside the query")
    host = _host(given, command)
    url, body = _url(endpoint, host), None
    if given["paginate"] and "per_page" not in fields and not re.search(r"[?&]per_page=[^&]", url):
        url = _with_query(url, {"per_page": 100})
    if given["input"] or method == "GET":
        url = _with_query(url, fields)
    elif fields:
        body = _as_graphql(fields) if endpoint == "graphql" else fields
    if given["input"]:
        body = _as_json(file_text(given["input"][-1], command.stdin))
    program = "".join(given["jq"][-1:])
    request = Request(
        method,
        url,
        _headers(given, _token(url, host, command), has_body=body is not None),
        body,
        prints_head=bool(given["include"]),
        prints_body=not given["silent"],
        exact=not (
            given["template"] or given["verbose"] or has_variable(program) or (given["paginate"] and given["include"])
        ),
        jq=Jq(program, raw=True) if program and not has_variable(program) else None,
        paginated=bool(given["paginate"]),
    )
    return [request]


def _without_placeholder(text: str) -> str:
    if found := _PLACEHOLDER.search(text):
        raise Unknowable(f"gh fills {found[0]} from the repository in which it runs")
    return text


def _host(given: Given, command: Command) -> str:
    host = given["hostname"][-1] if given["hostname"] else command.environment.get("GH_HOST", "")
    if host is None or not re.fullmatch(r"[\w.-]*(?::\d+)?", host, re.ASCII):
        raise Unknowable("its host is not in the text")
    return host.lower() or "github.com"


def _url(endpoint: str, host: str) -> str:
    if "://" in endpoint:
        if not re.match(r"https?://[^/?#@\0]+(?:[/?]|$)", endpoint):
            raise Unknowable("its host is not in the text")
    elif hosted := _HOSTED.fullmatch(host):
        endpoint = f"https://api.{hosted[1]}/{endpoint.removeprefix('/')}"
    else:
        endpoint = f"https://{host}/api/" + (endpoint if endpoint == "graphql" else f"v3/{endpoint.removeprefix('/')}")
    if "#" in endpoint:
        raise Unknowable("its endpoint has a #, after which nothing is sent")
    return endpoint


def _token(url: str, host: str, command: Command) -> str:
    """The token for the URL's host. Empty where nothing shows that the host is a GitHub."""
    scheme, _, address, *path = re.split("[/?]", url)
    if _HOSTED.fullmatch(address.lower()) and scheme == "https:":
        names = "GH_TOKEN", "GITHUB_TOKEN"
    elif not _HOSTED.fullmatch(address.lower()) and (
        address.lower() == host or path[:2] in (["api", "v3"], ["api", "graphql"])
    ):
        names = "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"
    else:
        return ""
    return next(filter(None, map(command.environment.get, names)), variable(names[0]))


def _headers(given: Given, token: str, *, has_body: bool) -> dict[str, str]:
    lines = list(given["header"])
    if previews := [name for names in given["preview"] for name in names.split(",")]:
        types = (f"application/vnd.github.{name}-preview{'' if n else '+json'}" for n, name in enumerate(previews))
        lines.append(f"Accept: {', '.join(types)}")
    own: dict[str, tuple[str, str]] = {}
    for line in lines:
        if not (found := re.fullmatch(r"([\w!#$%&'*+.^`|~-]+):([^\r\n]*)", line, re.ASCII)):
            raise Unknowable("one of its headers has no plain name")
        if found[1].lower() in own:
            raise Unknowable("it sends one header twice, which a step cannot")
        own[found[1].lower()] = found[1], found[2].strip()
    implied = {
        "Authorization": token and f"token {token}",
        "Content-Type": "application/json; charset=utf-8" * has_body,
        "X-GitHub-Api-Version": _API_VERSION,
    }
    return dict(own.values()) | {name: value for name, value in implied.items() if value and name.lower() not in own}


def _fields(given: Given, stdin: str | None) -> dict[str, Json]:
    """The object that the fields build. gh takes every `-f` before the first `-F`."""
    fields: dict[str, Json] = {}
    for option in ("raw-field", "field"):
        for field in given[option]:
            key, mark, text = field.partition("=")
            if not re.fullmatch(r"[^\[\]\0]+(?:(?:\[\])?\[[^\[\]\0]+\])*(?:\[\])?", key):
                raise Unknowable("one of its fields has no plain name")
            value = _typed(text, stdin) if option == "field" else text
            if not mark and not key.endswith("[]"):
                raise Unknowable("one of its fields has no value")
            _put(fields, key, value if mark else None)
    return fields


def _typed(text: str, stdin: str | None) -> Json:
    if text.startswith("@"):
        return file_text(text[1:], stdin)
    if has_variable(text) and re.fullmatch(r"[-+0-9]*", VARIABLE.sub("", text)):
        raise Unknowable("the type of a field depends on a variable's value")
    if re.fullmatch(r"[-+]?[0-9]{1,100}", text) and -(2**63) <= int(text) < 2**63:
        return int(text)
    return _KEYWORDS[text] if text in _KEYWORDS else _without_placeholder(text)


def _put(fields: dict[str, Json], key: str, value: Json) -> None:
    """Set a field such as `a[b]`, `a[]` or `a[][b]`. A list of objects gains one when its last has the key already."""
    names = [(found[1], bool(found[2])) for found in re.finditer(r"([^\[\]]+)\]?(\[\])?", key)]
    holder = fields
    for depth, (name, is_list) in enumerate(names):
        is_last, wanted = depth == len(names) - 1, list if is_list else dict
        if name in holder and (not isinstance(holder[name], wanted) or (is_last and not is_list)):
            raise Unknowable("two of its fields have one name")
        if is_last:
            holder[name] = value if not is_list else [] if value is None else [*holder.get(name, ()), value]
        elif is_list:
            items = holder.setdefault(name, [])
            if not (items and isinstance(items[-1], dict) and isinstance(items[-1].get(names[depth + 1][0], []), list)):
                items.append({})
            holder = items[-1]
        else:
            holder = holder.setdefault(name, {})


def _as_json(body: str) -> Json:
    """A JSON body parsed, so that its fields can be bound. A variable is pasted in unescaped, so that stays text."""
    return value if isinstance(value := parse_json(body), dict | list) and "\\u0000" not in body else body


def _as_graphql(fields: dict[str, Json]) -> dict[str, Json]:
    own = {key: fields[key] for key in ("query", "operationName") if key in fields}
    variables = {key: value for key, value in fields.items() if key not in own}
    return own | ({"variables": variables} if variables else {})


def _with_query(url: str, fields: dict[str, Json]) -> str:
    pairs = sorted(_pairs("", fields), key=lambda pair: pair[0])
    query = "&".join(f"{quote_plus(key)}={_encoded(text)}" for key, text in pairs)
    return url + ("&" if "?" in url else "?") * bool(query) + query


def _pairs(key: str, value: Json) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        if key:
            raise Unknowable("versions of gh differ on a nested field in a query")
        for name, inner in value.items():
            yield from _pairs(name, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _pairs(f"{key}[]", item)
    else:
        yield key, "" if value is None else as_text(value)


def _encoded(text: str) -> str:
    """A value of a query. A variable is left to its hole, which is encoded there anyway."""
    return "".join(variable(piece) if n % 2 else quote_plus(piece) for n, piece in enumerate(text.split("\0")))


PROGRAM = Program(
    ("gh", "api"), _read, r"gh: |.*gh: .*\(HTTP \d{3}\)$|error connecting to |To get started with GitHub CLI"
)
