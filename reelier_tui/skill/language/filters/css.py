"""`|css`: the text or an attribute of the elements that a selector finds in HTML or XML."""

import re
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, brief
from reelier_tui.skill.language.filters.filter import Apply, Arguments, Filter, Gives, Takes, count_arguments

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(!doctype\s+html|[^\W\d][\w:.-]*+)(?=[\s/>])", re.IGNORECASE | re.DOTALL)
_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote body br button caption dd details dialog div dl dt fieldset figcaption
        figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section select summary
        table tbody td tfoot th thead title tr ul""",
    )
)
_CODE = frozenset(("script", "style"))
_HTML = _BLOCKS | _CODE | {"a", "b", "code", "em", "i", "img", "input", "label", "link", "meta", "span", "strong"}


def _css(arguments: Arguments) -> Apply:
    count_arguments(arguments, 1, 2)
    selector, attribute = arguments[0], arguments[1] if len(arguments) == 2 else None
    if attribute is not None and not re.fullmatch(r"[^\W\d][\w:|.-]*", attribute):
        remedy = "Put a selector that has a comma in single quotes."
        raise ReelierError(f"{brief(attribute)} is not the name of an attribute", remedy=remedy)
    try:
        _from_html("<p>", selector, None)
    except ReelierError:
        _from_xml("<p/>", selector, None)

    def apply(text: Json) -> Json:
        if not isinstance(text, str) or not (root := next((m[1] for m in _FIRST_TAG.finditer(text) if m[1]), "")):
            raise ReelierError(f"|css needs HTML or XML, and got {brief(text)}")
        text = text.lstrip("\ufeff \t\r\n")
        return (_from_html if _is_html(text, root) else _from_xml)(text, selector, attribute)

    return apply


def _is_html(text: str, root: str) -> bool:
    if root.startswith("!") or root.lower() == "html" or not text.startswith("<"):
        return True
    return not text.startswith("<?xml") and (root.lower() if root.isupper() else root) in _HTML


def _from_html(text: str, selector: str, attribute: str | None) -> list[str]:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        matches = LexborHTMLParser(text).css(selector)
    except SelectolaxError:
        raise ReelierError(f"{brief(selector)} is not a selector for HTML") from None
    nodes = {node.mem_id: node for node in matches}.values()
    if attribute is None:
        return list(map(_visible_text, nodes))
    found = (node.attributes for node in nodes)
    return [value or "" for each in found for name, value in each.items() if name.lower() == attribute.lower()]


def _visible_text(element: "LexborNode") -> str:
    """Blocks are set apart by a space. A script gives its text only when it is itself selected, and as it is."""
    if element.tag in _CODE:
        return element.text().strip()
    pieces = []
    stack: list[LexborNode | str] = [element]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.tag == "-text":
            pieces.append(node.text_content or "")
        elif node.tag not in _CODE:
            gap = " " if node.tag in _BLOCKS else ""
            stack += [gap, *reversed(list(node.iter(include_text=True))), gap]
    return " ".join("".join(pieces).split())


def _from_xml(text: str, selector: str, attribute: str | None) -> list[str]:
    """Names match as the document writes them: `link` is not `atom:link`, which is `atom|link`."""
    from cssselect import GenericTranslator, SelectorError
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, encoding="utf-8")
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise ReelierError(f"|css: the XML is cut or damaged: {one_line(str(error.msg), 80)}") from None
    if "<!ENTITY" in text[: text.find("]>") + 1].partition("<![CDATA[")[0] or any(
        True for _ in root.iter(etree.Entity)
    ):
        raise ReelierError("|css: the XML has entities of its own, and they are never resolved")
    namespaces = {"xml": "http://www.w3.org/XML/1998/namespace"}
    for element in root.iter(etree.Element):
        namespaces |= {prefix: uri for prefix, uri in element.nsmap.items() if prefix and prefix not in namespaces}
        if not element.prefix:
            element.tag = etree.QName(element).localname
    written = selector.replace("\\:", "|")
    absent = dict.fromkeys(re.findall(r"([\w.-]+)\|", written), "urn:absent")
    try:
        nodes = root.xpath(GenericTranslator().css_to_xpath(written), namespaces=absent | namespaces)
    except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        raise ReelierError(f"{brief(selector)} is not a selector: {one_line(str(error), 80)}") from None
    if attribute is None:
        return [" ".join("".join(node.itertext()).split()) for node in nodes]
    prefix, _, name = attribute.replace("|", ":").rpartition(":")
    key = f"{{{namespaces.get(prefix)}}}{name}" if prefix else name
    return [node.get(key) for node in nodes if key in node.attrib]


CSS = Filter("css", Takes.MATCH, Gives.MATCHES, _css, "|css(td.price), or |css(a.next, href)")
