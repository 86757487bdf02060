"""Panels and tables as HTML that needs no script. lxml escapes every piece of text."""

import base64
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import starmap
from typing import Any

import numpy as np
from lxml.html import HtmlElement, tostring
from lxml.html.builder import E

from mpeg7audio.description.arrays import Array
from mpeg7audio.plots.axes import Axis
from mpeg7audio.plots.panels import LINE_COLOUR, Box, Image, Panel
from mpeg7audio.plots.tables import Row, Table, omission
from mpeg7audio.plots.wording import in_full

PLOT_PIXELS = 160

# Curves are drawn on a grid of whole numbers, whose differences make short text.
GRID_WIDTH, GRID_HEIGHT = 65536, 400

# Wider images are smoothed as they shrink, so that no short sound falls between two pixels.
SHARP_COLUMNS = 1000


@cache
def resource(name: str) -> str:
    """A style sheet, script or piece of HTML that ships in this package, by its path there."""
    return (files("mpeg7audio.plots").joinpath(*name.split("/"))).read_text("utf-8")


def html(element: HtmlElement) -> str:
    """An element as text."""
    text: str = tostring(element, encoding="unicode")
    return text


def _div(name: str, *children: HtmlElement | str, **attributes: str) -> HtmlElement:
    return E.div({"class": name}, *children, **attributes)


def table_markup(table: Table, *, seeking: bool) -> HtmlElement:
    """With `seeking`, a row about a moment has a button that goes there."""
    head = [E.thead(E.tr(*map(E.th, table.header)))] if table.header else []
    body = E.tbody(*(_row(row, table.header, seeking=seeking) for row in table.rows))
    more = [E.p(omission(table.omitted))] if table.omitted else []
    return E.section(E.h2(table.title), _div("rows", E.table(*head, body)), *more)


def _row(row: Row, header: tuple[str, ...], *, seeking: bool) -> HtmlElement:
    cells = [E.td(in_full(text), dir="auto") for text in row.cells]
    # A narrow screen lists a row's cells one under another, each with its column's name.
    for cell, name in zip(cells, header, strict=False):
        cell.set("data-name", name)
    if not header:
        cells[0] = E.th(in_full(row.cells[0]), scope="row")
    elif seeking and row.time is not None:
        cells[0].append(E.button(cells[0].text, {"data-time": f"{row.time:.6f}"}))
        cells[0].text = None
    return E.tr(*cells)


def panels_markup(panels: Sequence[Panel]) -> Iterator[HtmlElement]:
    """Timed panels one under another, and then the others side by side."""
    yield from (_panel(panel) for panel in panels if panel.timed)
    if untimed := [_panel(panel) for panel in panels if not panel.timed]:
        yield _div("untimed", *untimed)


def _panel(panel: Panel) -> HtmlElement:
    x, height = panel.x, round(PLOT_PIXELS * panel.height)
    plot = _div("plot", *(_box(box, panel) for box in panel.boxes))
    if panel.image:
        plot.append(_image(panel.image, panel, height))
    if panel.curve:
        plot.append(_curve(panel))
    figure = E.figure(
        {"class": "timed" if panel.timed else "still", "style": f"--height:{height}px"},
        E.figcaption(E.bdi(panel.title)),
        _div("side", _div("name", panel.y.label), _ticks("y", "bottom", panel.y)),
        _div("view", plot, _ticks("x", "left", x)),
        _div("below", x.label),
    )
    if panel.image:
        stops = ",".join(f"rgb{colour}" for colour in panel.image.palette)
        bar = _div("bar", style=f"background:linear-gradient(to top,{stops})")
        scale = panel.image.scale
        figure.append(_div("scale", bar, _ticks("y", "bottom", scale), _div("name", scale.label)))
    if panel.legend:
        keys = (
            E.span(E.i(style=f"background:{colour}"), E.bdi(text)) for text, colour in panel.legend
        )
        figure.append(_div("legend", *keys))
    return figure


def _ticks(name: str, side: str, axis: Axis) -> HtmlElement:
    return _div(
        name, *(E.span(text, style=f"{side}:{axis.share(at):.3%}") for at, text in axis.ticks)
    )


def _across(axis: Axis, left: float, right: float) -> str:
    return f"left:{axis.share(left):.3%};width:{axis.share(right) - axis.share(left):.3%}"


def _box(box: Box, panel: Panel) -> HtmlElement:
    bottom, top = panel.y.share(box.bottom), panel.y.share(box.top)
    style = f"{_across(panel.x, box.left, box.right)};bottom:{bottom:.1%};height:{top - bottom:.1%}"
    element = E.b(style=f"{style};background:{box.colour}")
    if box.text:
        element.set("title", box.text)
        element.append(E.span(box.text, dir="auto"))
    return element


def _image(image: Image, panel: Panel, height: int) -> HtmlElement:
    levels = image.levels[::-1]
    style = _across(panel.x, image.left, image.right)
    if levels.shape[1] <= SHARP_COLUMNS:
        style += ";image-rendering:pixelated"
    else:
        # Only time is to be smoothed. Repeated rows cost next to nothing once compressed.
        levels = levels.repeat(-(-height // len(levels)), axis=0)
    return E.img(
        src=f"data:image/png;base64,{base64.b64encode(_png(levels, image.colours)).decode()}",
        alt=f"{panel.title}: {image.scale.label} by {panel.x.label} and {panel.y.label}",
        style=style,
        draggable="false",
    )


def _png(levels: Array, colours: Array) -> bytes:
    import av

    # FFmpeg's palettes put opacity first.
    indexed: Any = levels.copy(), np.roll(colours, 1, axis=1)
    frame = av.VideoFrame.from_ndarray(indexed, "pal8")
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "pal8"
    encoder.options = {"pred": "up", "compression_level": "3"}
    return b"".join(bytes(packet) for each in (frame, None) for packet in encoder.encode(each))


def _curve(panel: Panel) -> HtmlElement:
    places, curve = panel.curve_points()

    def points(values: Array) -> Array:
        x = (places - panel.x.low) / (panel.x.high - panel.x.low) * GRID_WIDTH
        y = (panel.y.high - values) / (panel.y.high - panel.y.low) * GRID_HEIGHT
        return np.rint(np.column_stack([x, y]))

    svg = E.svg(viewBox=f"0 0 {GRID_WIDTH} {GRID_HEIGHT}", preserveAspectRatio="none", role="img")
    svg.attrib.update({"aria-label": panel.title, "stroke": LINE_COLOUR})
    levels = (
        f"M0 {(1 - panel.y.share(at)) * GRID_HEIGHT:.0f}H{GRID_WIDTH}" for at, _ in panel.y.ticks
    )
    svg.append(E.path({"class": "grid"}, d="".join(levels)))
    if curve.shade:
        low, high = map(points, curve.shade)
        outlines = (np.vstack([low[run], high[run][::-1]]) for run in _runs(low[:, 1] + high[:, 1]))
        opacity = "1" if curve.line is None else ".3"
        svg.append(E.path(d="".join(map(_path, outlines)), fill=LINE_COLOUR, opacity=opacity))
    if curve.line is not None:
        line = points(curve.line)
        svg.append(E.path(d="".join(_path(line[run]) for run in _runs(curve.line)), fill="none"))
    return svg


def _runs(values: Array) -> Iterator[slice]:
    """The stretches between NaNs."""
    bounds = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return map(slice, bounds[::2], bounds[1::2])


def _path(points: Array) -> str:
    x, y = points[0].astype(int)
    moves = np.diff(points, axis=0).astype(int).tolist()
    return f"M{x} {y}{''.join(starmap(_step, moves))}"


def _step(dx: int, dy: int) -> str:
    """The shortest SVG command for a straight move."""
    if not dy:
        return f"h{dx}"
    if not dx:
        return f"v{dy}"
    return f"l{dx} {dy}"
