"""Small layer trees written in a line or two."""

from itertools import count

from annotator.design.geometry import Rect
from annotator.design.layers import Layer, Layout, SourceComponent, Style
from annotator.design.members import LayerTree

_numbers = count()


def layer(kind, box, *children, id=None, name="", layout=None, position=None, **style):
    return Layer(
        id=id or f"layer-{next(_numbers)}",
        type=kind,
        name=name,
        rect=Rect(*box),
        style=Style(**style),
        layout=layout and Layout(**layout),
        position=position,
        children=list(children),
    )


def frame(box, *children, **fields):
    return layer("frame", box, *children, **fields)


def shape(box, **fields):
    return layer("shape", box, **{"fill": "#eeeeee"} | fields)


def icon(x, y, size=16, **fields):
    drawn = shape((x, y, size, size), **fields)
    drawn.shape = "vector"
    return drawn


def text(content, x, y, width=40, **fields):
    written = layer("text", (x, y, width, 20), **{"fill": "#111111", "font_size": 14} | fields)
    written.text = content
    return written


def instance(source, box, *children, variant=None, **fields):
    placed = layer("instance", box, *children, **{"name": source} | fields)
    placed.component = SourceComponent(name=source, properties=variant or {})
    return placed


def button(label, x, y, source="Button", **fields):
    return instance(source, (x, y, 80, 32), text(label, x + 20, y + 6), **{"fill": "#ffffff"} | fields)


def page(*children, width=800, height=600):
    return LayerTree(frame((0, 0, width, height), *children, id="root"))
