"""Recognises the requests in a HAR file that nobody meant to make: analytics, streams and the browser's own."""

import re
from urllib.parse import parse_qsl, urlsplit

from reelier_tui.transcripts.readers.har_fields import amount, headers_of
from reelier_tui.transcripts.source import Record


def _hosts(patterns: str) -> re.Pattern[str]:
    """Matches these hosts and their subdomains. A `*` stands for part of one label."""
    choices = (re.escape(pattern).replace(r"\*", r"[\w-]*") for pattern in patterns.split())
    return re.compile(rf"(?:^|\.)(?:{'|'.join(choices)})$")


# Only hosts that collect. Those of the same firms' own APIs, such as sentry.io, are somebody's task.
_COLLECTORS = _hosts(
    "google-analytics.com googletagmanager.com doubleclick.net googlesyndication.com googleadservices.com"
    " app-measurement.com ingest.sentry.io ingest.*.sentry.io api.segment.io cdn.segment.com api-js.mixpanel.com"
    " api2.amplitude.com browser-intake-*.com browser-intake-*.eu nr-data.net clarity.ms bat.bing.com hotjar.io"
    " in.hotjar.com rs.fullstory.com heapanalytics.com cloudflareinsights.com i.posthog.com px.ads.linkedin.com"
    " sessions.bugsnag.com notify.bugsnag.com events.launchdarkly.com events.data.microsoft.com collector.github.com"
    " dc.services.visualstudio.com in.applicationinsights.azure.com scorecardresearch.com analytics.tiktok.com"
)
_COLLECTOR_PATH = re.compile(
    r"(?:/[gj]/collect|/api/\d+/envelope|/cdn-cgi/rum|/_vercel/(?:speed-)?insights/\w+|/gen_204)/?$"
)
_COLLECTOR_KEYS = ({"sentry_key"}, {"idsite", "rec"})
_REPORTING_WORD = re.compile(r"/(?:collect|track|beacon|telemetry|analytics|rum|pageview|pixel)/?$")
_BROWSER_SERVICES = _hosts(
    "update.googleapis.com clientservices.googleapis.com optimizationguide-pa.googleapis.com gvt1.com gvt2.com"
    " content-autofill.googleapis.com passwordsleakcheck-pa.googleapis.com clients2.google.com clients4.google.com"
    " connectivitycheck.gstatic.com detectportal.firefox.com services.mozilla.com telemetry.mozilla.org"
    " aus5.mozilla.org cdn.mozilla.net edge.microsoft.com smartscreen.microsoft.com msftconnecttest.com"
    " captive.apple.com"
)
_BROWSER_PATH = re.compile(r"/(?:\.well-known/appspecific/.*|generate_204|ListAccounts|v\d/threatListUpdates:fetch)")
_BROWSER_MEDIA = re.compile(r"application/(?:ocsp-|dns-message|pkix-crl|x-chrome-extension)")
_REPORT_MEDIA = re.compile(r"application/(?:csp-report|reports\+json)|text/ping")
_ACKNOWLEDGEMENT_BYTES = 64


def noise(entry: Record, headers: dict[str, str]) -> str:
    """Why the request is no part of anybody's task, or "". `headers` are the request's."""
    url, response = urlsplit(entry["request"]["url"]), entry.get("response") or {}
    content, query = response.get("content") or {}, dict(parse_qsl(url.query))
    media = str(content.get("mimeType") or headers_of(response).get("content-type", ""))
    host, site, sent = url.hostname or "", headers.get("sec-fetch-site"), headers.get("content-type", "")
    # A page cannot read the answer to a no-cors request, so it can only have been a report.
    is_blind = headers.get("sec-fetch-mode") == "no-cors" and headers.get("sec-fetch-dest", "empty") == "empty"
    if _is_stream(entry, headers, media) or ("EIO" in query and query.get("transport") == "polling"):
        return "an event stream"
    if (
        (is_blind and site == "none")
        or _BROWSER_SERVICES.search(host)
        or _BROWSER_PATH.fullmatch(url.path)
        or any(map(_BROWSER_MEDIA.match, (sent, media)))
    ):
        return "the browser's own traffic"
    size = max(amount(content.get("size")) or 0, len(str(content.get("text") or "")))
    is_only_acknowledged = size <= _ACKNOWLEDGEMENT_BYTES and "authorization" not in headers
    if (
        (is_blind and site == "cross-site")
        or _COLLECTORS.search(host)
        or _COLLECTOR_PATH.search(url.path)
        or any(keys <= query.keys() for keys in _COLLECTOR_KEYS)
        or _REPORT_MEDIA.match(sent)
        or (_REPORTING_WORD.search(url.path) and is_only_acknowledged and _is_third_party(host, headers))
    ):
        return "analytics"
    return ""


def _is_stream(entry: Record, headers: dict[str, str], media: str) -> bool:
    response = entry.get("response") or {}
    if entry.get("_resourceType") in ("eventsource", "websocket") or headers.get("upgrade", "").lower() == "websocket":
        return True
    if entry["request"]["method"].lower() == "get":
        # A stream that was still open at the export has no type yet.
        kind = media if "/" in media and "unknown" not in media else headers.get("accept", "")
        return kind.startswith(("text/event-stream", "multipart/x-mixed-replace"))
    # A write whose answer came in pieces, and ended, is an ordinary call.
    return media.startswith("text/event-stream") and not (response.get("content") or {}).get("text")


def _is_third_party(host: str, headers: dict[str, str]) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site == "cross-site"
    page = urlsplit(headers.get("origin") or headers.get("referer") or "").hostname
    return page is not None and page.split(".")[-2:] != host.split(".")[-2:]
