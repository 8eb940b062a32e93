"""Recognises a sign-in page, and a redirect to one."""

import html
import re
from urllib.parse import urlsplit

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.skill.result import Result

_LOOKED_AT = 200_000
_TITLE = lazy_pattern(r"(?is)<(title|h1|h2)\b[^<>]{0,300}>(.{0,300}?)</\1")
_SNAPSHOT_TITLE = lazy_pattern(r"(?m)^- Page Title: (.*)")
_SIGN_IN = r"(?:sign|log)[ -]?(?:in|on)|single sign-on|authentication required|session expired"
_SIGN_IN_TITLE = lazy_pattern(
    rf"(?i)(?:^|[|·:–—-] )(?:please )?(?:{_SIGN_IN})(?:\W*$| (?:to|with|required)\b| ?[|·:–—-] )"
)
_PASSWORD = lazy_pattern(r"""(?i)<input\b[^<>]{0,500}\btype=["']?password|\btextbox "password""")
_FORM = lazy_pattern(r"(?i)<form\b|\btextbox\b")
_LOGIN_PATH = lazy_pattern(
    r"(?i)/(?:(?:service|wp-)?(?:log|sign)[-_]?(?:in|on)|sso|saml2?|authorize|sessions?/new)(?:\.\w+)?(?:/|$)|^/auth/?$"
)
_LOGIN_HOST = lazy_pattern(r"(?i)(?:login|signin|sso|auth)\.")


def page_titles(text: str) -> list[str]:
    """The title and the first headings of an HTML page, or the title in a browser's snapshot."""
    text = text[:_LOOKED_AT]
    if not text.lstrip("\ufeff \t\r\n").startswith("<"):
        return _SNAPSHOT_TITLE.findall(text[:2000])
    return [" ".join(html.unescape(re.sub("<[^<>]*>", " ", title)).split()) for _, title in _TITLE.findall(text)[:3]]


def is_sign_in_page(text: str) -> bool:
    """A page that only has a login box in a corner is none, and nor is an article about signing in."""
    text, titles = text[:_LOOKED_AT], page_titles(text)
    is_bare = text.lstrip().startswith("<") and len(re.sub(r"<[^<>]*>|\s", "", text[:20_000])) < 200
    if any(map(_SIGN_IN_TITLE.search, titles)):
        return is_bare or bool(_FORM.search(text) and (_PASSWORD.search(text) or _SIGN_IN_TITLE.search(titles[0])))
    return is_bare and len(text) <= 20_000 and bool(_PASSWORD.search(text))


def is_login_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return bool(_LOGIN_PATH.search(parts.path) or _LOGIN_HOST.match(parts.netloc))


def leads_to_login(result: Result) -> bool:
    """Whether a call for another page ended at a login, or was told to go to one."""
    if 300 <= (result.status or 0) < 400:
        return is_login_url(result.headers.get("location", ""))
    return bool(result.route) and is_login_url(result.route[-1]) and not is_login_url(result.route[0])
