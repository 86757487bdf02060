"""What every page has: one file with its styles, data and script, which asks no other host."""

import base64
import hashlib
from collections.abc import Sequence

import orjson
from lxml.html import HtmlElement, fragment_fromstring
from lxml.html.builder import E

from mpeg7audio.plots.markup import html, resource

# Only the page's own script runs, and it reaches only the place that the page came from.
_POLICY = (
    "default-src 'none'; img-src data:; media-src 'self' file: blob:; connect-src 'self'; "
    "style-src 'unsafe-inline'; script-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
)


def fragment(name: str) -> HtmlElement:
    """A piece of HTML that ships beside this module."""
    return fragment_fromstring(resource(f"page/{name}.html"))


def as_json(data: object) -> str:
    """JSON in which no text can end the element that holds it."""
    return orjson.dumps(data).decode().replace("<", "\\u003c")


def whole_page(
    title: str,
    content: Sequence[HtmlElement],
    data: object,
    *,
    styles: Sequence[str],
    scripts: Sequence[str],
) -> str:
    """The text of a page. Its scripts find `data` under that name."""
    script = "\n".join(resource(f"page/scripts/{name}.js") for name in ("page", *scripts))
    sheets = (resource(f"page/styles/{name}.css") for name in ("page", *styles))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy"}, content=_POLICY.format(digest=digest)),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(title),
        E.link(rel="icon", href="data:,"),
        E.style("\n".join([resource("panels.css"), *sheets])),
    )
    body = E.body(
        {"class": "mpeg7audio"},
        E.noscript("This page needs JavaScript for its lists and its plots over time."),
        *content,
        E.script(as_json(data), id="data", type="application/json"),
        E.script(script),
    )
    return f"<!DOCTYPE html>\n{html(E.html(head, body, lang='en'))}\n"
