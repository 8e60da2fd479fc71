"""Reads HTML as its reader sees it."""

from typing import TYPE_CHECKING, NamedTuple, cast

from despam.message.css import PLAIN, WHITE, background_of, hiding_selectors, read_style
from despam.message.links import MAX_LINKS, link_host, shown_host

if TYPE_CHECKING:
    from turbohtml import Document, Element, Node

MAX_HTML = 300_000  # Characters. Gmail clips a mail at a third of this.

# Only these elements part words: Vi<b>ag</b>ra is one.
_BLOCKS = (
    "td, tr, br, p, table, tbody, div, li, th, h1, h2, h3, h4, h5, h6, hr, ul, ol, dl, dt, dd, "
    "body, html, center, blockquote, pre, section, article, header, footer, option, button"
)
_NEVER_SHOWN = ("head", "title", "style", "script", "template")
_MAY_HIDE = "[style], [hidden], font[color*=fff i], font[color=white i]"


class Page(NamedTuple):
    text: str
    links: list[tuple[str, str]]
    hidden_length: int


def read_html(source: str) -> Page:
    import turbohtml  # Slow to import, and many messages have no HTML.

    document = turbohtml.parse(source[:MAX_HTML], positions=False)
    hidden = list(filter(_is_hidden, document.select(_MAY_HIDE)))
    if selectors := hiding_selectors("".join(style.text for style in document.select("style"))):
        hidden += document.select(selectors)
    # The parser indexes elements by tag, which helps only a selector of one tag.
    never_shown = [element for tag in _NEVER_SHOWN for element in document.select(tag)]
    hidden_length = 0
    for element in reversed(hidden):
        hidden_length += sum(map(str.isalpha, element.text[:2000]))
        element.extract()
    for element in never_shown:
        element.extract()
    links = [
        (host, shown_host(anchor.text))
        for anchor in document.select("a[href]")[:MAX_LINKS]
        if (host := link_host(_attribute(anchor, "href")))
    ]
    return Page(_visible_text(document), links, hidden_length)


def _visible_text(document: "Document") -> str:
    document.strip_tags(f":not({_BLOCKS})")
    for comment in document.xpath_iter("/descendant::comment()"):
        cast("Node", comment).extract()
    cast("Element", document.root).normalize()
    return "\n".join(document.stripped_strings)


def _is_hidden(element: "Element") -> bool:
    style = read_style(element.attr("style") or "")
    if style.hides_all or element.attr("hidden") is not None:
        return True
    if style is PLAIN and element.tag != "font":
        return False
    if not style.hides_text and (style.colour or _attribute(element, "color")) not in WHITE:
        return False
    # Layouts set a zero size or a colour on a wrapper, and their real text sets its own.
    if element.select_one("[style], [class], font"):
        return False
    return style.hides_text or _is_on_white(element)


def _is_on_white(element: "Element") -> bool:
    box = element.closest("[bgcolor], [background], [style*=background i], [class]")
    if box is None:
        return True
    return (background_of(box.attr("style") or "") or _attribute(box, "bgcolor")) in WHITE


def _attribute(element: "Element", name: str) -> str:
    return (element.attr(name) or "")[:1000].lower()
