"""The requests of a curl command."""

import base64
import re
from urllib.parse import quote_plus, unquote

from reelier_tui.base.values import Json, parse_json
from reelier_tui.transcripts.shell.model import Command, Program, Request
from reelier_tui.transcripts.shell.options import Given, Options, by_name
from reelier_tui.transcripts.shell.words import VARIABLE, Unknowable, file_text, has_variable, literal, variable

_OPTIONS = Options(
    # What is sent.
    "X,request= url= url-query= G,get I,head g,globoff H,header= A,user-agent= e,referer= b,cookie= r,range= u,user="
    " basic oauth2-bearer= d,data= data-ascii= data-raw= data-binary= data-urlencode= json= F,form= form-string="
    " T,upload-file= K,config="
    # What is printed or kept.
    " s,silent S,show-error v,verbose i,show-headers,include D,dump-header= o,output= O,remote-name w,write-out="
    " J,remote-header-name output-dir= create-dirs #,progress-bar no-progress-meter N,no-buffer f,fail fail-with-body"
    " fail-early c,cookie-jar= q,disable"
    # How it travels, which a replay decides for itself.
    " L,location max-redirs= compressed m,max-time= connect-timeout= retry= retry-delay= retry-max-time="
    " retry-connrefused retry-all-errors k,insecure 4,ipv4 6,ipv6 http1.1 http2 tlsv1.2 tlsv1.3 proto= noproxy="
    " limit-rate= max-filesize= no-keepalive ssl-no-revoke",
    equals=False,
)
_DATA = ("data", "data-ascii", "data-raw", "data-binary", "data-urlencode", "json")
_AS_HEADERS = {"user-agent": "User-Agent", "referer": "Referer", "cookie": "Cookie", "range": "Range"}
_BOUNDARY = "------------------------reelierformboundary"
_STDOUT = ("-", "/dev/stdout")


def _read(command: Command) -> list[Request]:
    options = list(_OPTIONS.read(command.args))
    given = by_name(options, operands="url")
    if given["upload-file"] or given["config"]:
        raise Unknowable("it reads a file")
    if not given["url"] or (len(given["url"]) > 1 and any(map(VARIABLE.fullmatch, given["url"]))):
        raise Unknowable("its URL is not in the text")
    data = _data([option for option in options if option[0] in _DATA], command.stdin)
    form = _form([option for option in options if option[0] in ("form", "form-string")])
    query = [value[1:] if value.startswith("+") else _encoded(value, None) for value in given["url-query"]]
    if form and (data is not None or given["get"]):
        raise Unknowable("it has both a form and other data")
    if given["get"] and data is not None:
        if query:
            raise Unknowable("versions of curl differ on --get with --url-query")
        query, data = [data], None
    body = form or data
    method = "HEAD" if given["head"] else "GET" if body is None else "POST"
    method = literal(given["request"][-1], "its method") if given["request"] else method
    media = f"multipart/form-data; boundary={_BOUNDARY}" if form else "application/x-www-form-urlencoded"
    requests = []
    for n, written in enumerate(given["url"]):
        url, login = _url(written, query, globs=not given["globoff"])
        login = given["user"][-1] if given["user"] else login
        headers = _headers(given, login, None if body is None else media)
        shown = given["output"][n] in _STDOUT if n < len(given["output"]) else not given["remote-name"]
        dumped = any(target in _STDOUT for target in given["dump-header"])
        request = Request(
            method,
            url,
            headers,
            _as_json(body, headers),
            prints_head=dumped or (shown and bool(given["include"] or given["head"])),
            prints_body=shown and not given["head"],
            trailer="".join(given["write-out"][-1:]),
            exact=not given["verbose"],
            password="" if has_variable(login) else login.partition(":")[2],
        )
        requests.append(request)
    return requests


def _url(url: str, query: list[str], *, globs: bool) -> tuple[str, str]:
    """The URL that is asked for, and the login that it held."""
    if globs:
        if re.search(r"(?<!\\)[\[\]{}]", re.sub(r"\[\]|(?<=[/@])\[[0-9a-fA-F:.]+\](?=[:/]|$)", "", url)):
            raise Unknowable("curl reads the brackets in its URL as a pattern")
        url = re.sub(r"\\([\[\]{}])", r"\1", url)
    if re.search(r"\s", url):
        raise Unknowable("curl refuses a URL with a space in it")
    if not url.startswith("\0") and not re.match(r"\w+://", url):
        url = f"http://{url}"
    if not re.match(r"(?i)\0|https?://[^/?#]", url):
        raise Unknowable("its URL is not HTTP")
    url, login = url.partition("#")[0], ""
    if found := re.match(r"(\w+://)([^/?]*)@(.*)", url):
        url, login = found[1] + found[3], unquote(found[2] if ":" in found[2] else f"{found[2]}:")
    if added := "&".join(query):
        url += ("" if url.endswith(("?", "&")) else "&" if "?" in url else "?") + added
    # A hole in a query is encoded anyway.
    return VARIABLE.sub(lambda found: variable(found[1]), url), login


def _data(options: list[tuple[str, str]], stdin: str | None) -> str | None:
    body = None
    for name, value in options:
        if name == "data-urlencode":
            value = _encoded(value, stdin)
        elif name != "data-raw" and value.startswith("@"):
            value = file_text(value[1:], stdin)
            value = re.sub("[\r\n]", "", value) if name in ("data", "data-ascii") else value
        body = value if not body else body + ("" if name == "json" else "&") + value
    return body


def _encoded(field: str, stdin: str | None) -> str:
    """A field as `--data-urlencode` sends it."""
    name, mark, content = field.partition("=" if "=" in field else "@")
    if not mark:
        name, content = "", field
    pieces = (file_text(content, stdin) if mark == "@" else content).split("\0")
    encoded = "".join(variable(piece, "url") if n % 2 else quote_plus(piece) for n, piece in enumerate(pieces))
    return f"{name}={encoded}" if name else encoded


def _form(options: list[tuple[str, str]]) -> str:
    parts = []
    for option, field in options:
        name, mark, value = field.partition("=")
        if option == "form" and value.startswith(("@", "<")):
            raise Unknowable("it reads a file")
        is_special = option == "form" and (re.search(r'^["(]|;', value) or value != value.strip())
        if is_special or not mark or not re.fullmatch(r'[^"\\\r\n]+', name) or _BOUNDARY in value:
            raise Unknowable("a field of its form is more than a name and a text")
        parts.append(f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n')
    return "".join([*parts, f"--{_BOUNDARY}--\r\n"]) if parts else ""


def _headers(given: Given, login: str, media: str | None) -> dict[str, str]:
    implied = {"Content-Type": media} if media else {}
    if given["json"]:
        implied = {"Content-Type": "application/json", "Accept": "application/json"}
    if any("=" not in cookie for cookie in given["cookie"]):
        raise Unknowable("its cookies come from a file")
    implied |= {header: given[option][-1] for option, header in _AS_HEADERS.items() if given[option]}
    if len(given["cookie"]) > 1:
        implied["Cookie"] = "; ".join(given["cookie"])
    if given["range"]:
        implied["Range"] = f"bytes={implied['Range']}"
    if given["oauth2-bearer"]:
        implied["Authorization"] = f"Bearer {given['oauth2-bearer'][-1]}"
    elif login:
        implied["Authorization"] = f"Basic {_basic(login)}"
    own: dict[str, tuple[str, str | None]] = {}
    for line in given["header"]:
        found = re.fullmatch(r"([\w!#$%&'*+.^`|~-]+)(?::[ \t]*([^\r\n]*)|;)", line, re.ASCII)
        if not found:
            raise Unknowable("it reads a file" if line.startswith("@") else "one of its headers has no plain name")
        key, value = found[1].lower(), "" if found[2] is None else found[2].strip() or None
        if key in own and own[key][1] != value:
            raise Unknowable("it sends one header twice, which a step cannot")
        own[key] = found[1], value
    if "content-type" in own and media and _BOUNDARY in media and own["content-type"][1]:
        own["content-type"] = "Content-Type", f"{own['content-type'][1]}; boundary={_BOUNDARY}"
    headers = {name: value for name, value in own.values() if value is not None}
    return headers | {name: value for name, value in implied.items() if value and name.lower() not in own}


def _basic(login: str) -> str:
    if ":" not in login and not has_variable(login):
        raise Unknowable("its password was typed at a prompt")
    # A replay encodes a login that has a variable in it, once that is filled.
    return login if has_variable(login) else base64.b64encode(login.encode()).decode()


def _as_json(body: str | None, headers: dict[str, str]) -> Json:
    """A body that is sent as JSON, parsed so that its fields can be bound. Any other stays text."""
    if not body or not any(name.lower() == "content-type" and "json" in value for name, value in headers.items()):
        return body
    value = parse_json(body.replace("\0", "\\u0000")) if "\\u0000" not in body else None
    in_keys = has_variable(body) and re.search(r'\0[^"]*"\s*:', body)
    return value if isinstance(value, dict | list) and not in_keys else body


PROGRAM = Program(("curl",), _read, r"curl: (?:\(\d+\)|option |try ')")
