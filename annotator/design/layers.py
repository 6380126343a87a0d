"""layers.json: a design's layer tree, whichever tool drew it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from annotator.base import limits
from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.jsonio import checked_json, decode_checked
from annotator.base.structs import decode_loosely, without_defaults
from annotator.base.text import gettext_noop
from annotator.design.geometry import Rect

SCORED = {
    "children",
    "visible",
    "clips",
    "drawn",
    "mask_box",
    "text",
    "style",
    "fill",
    "stroke",
    "shadow",
    "opacity",
    "text_align",
}
"""The optional fields that scores depend on."""
LayerType = Literal["frame", "group", "instance", "text", "shape", "image"]
Sides = float | tuple[float, float, float, float]
"""One value for all sides or corners, or four values in CSS order."""


class Style(Struct, kw_only=True, omit_defaults=True, frozen=True, gc=False):
    """How a layer is painted. Lengths are in pixels, and a value that the design does not state is None or 0."""

    fill: str | None = None
    """A CSS `background` (a colour, or gradients from top to bottom), or the text colour of a text layer."""
    stroke: str | None = None
    """The colour of the border, in CSS notation."""
    stroke_width: Sides = 0.0
    stroke_align: Literal["inside", "center", "outside"] = "inside"
    dashed: bool = False
    shadow: str | None = None
    """A CSS `box-shadow`."""
    opacity: float = 1.0
    radius: Sides = 0.0
    blur: float = 0.0
    backdrop_blur: float = 0.0
    blend: str | None = None
    """A CSS `mix-blend-mode`."""
    image_fit: Literal["cover", "contain", "fill", "repeat"] = "cover"
    image_crop: tuple[float, float, float, float] | None = None
    """The part of the picture that fills the layer: x, y, width and height, as shares of the picture's size."""
    text_align: str = "left"
    vertical_align: Literal["top", "center", "bottom"] = "top"
    font_family: str | None = None
    font_size: float | None = None
    font_weight: int | None = None
    italic: bool = False
    line_height: float | None = None
    letter_spacing: float = 0.0
    text_transform: str | None = None
    text_decoration: str | None = None
    nowrap: bool = False
    """Whether the box grows with the text, which then breaks only at its own line ends."""
    max_lines: int | None = None
    """The number of lines after which the text is cut off with an ellipsis."""


NO_STYLE = Style()


class TextRun(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A part of a text, with the fields of `Style` in which it differs from its layer."""

    text: str
    fill: str | None = None
    font_family: str | None = None
    font_size: float | None = None
    font_weight: int | None = None
    italic: bool | None = None
    line_height: float | None = None
    letter_spacing: float | None = None
    text_transform: str | None = None
    text_decoration: str | None = None


class SourceComponent(Struct, kw_only=True, omit_defaults=True):
    """The design tool's component that an instance was made from."""

    name: str = ""
    """The component's name, or that of its set if it is a variant."""
    key: str = ""
    """An identifier that all variants of one component share."""
    properties: dict[str, str | bool | float] = {}


class Layout(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A frame's auto-layout, in CSS terms."""

    direction: Literal["row", "column", "grid"] = "row"
    justify: str = "flex-start"
    align: str = "flex-start"
    gap: float = 0.0
    padding: Sides = 0.0
    wrap: bool = False
    reverse: bool = False
    """Whether the flow starts with the last child, which is in front."""
    row_gap: float = 0.0
    """The gap between wrapped rows or the rows of a grid, where `gap` is that between columns."""
    align_content: Literal["space-between"] | None = None
    columns: str = ""
    """A CSS `grid-template-columns`."""
    rows: str = ""
    """A CSS `grid-template-rows`."""


class Outline(Struct, omit_defaults=True, gc=False):
    """A filled SVG path, relative to the corner of its layer's rect. Strokes are stored as outlines too."""

    d: str
    fill: str | None = None
    evenodd: bool = False
    transform: str | None = None


class Layer(Struct, kw_only=True, omit_defaults=True):
    id: Annotated[str, Meta(min_length=1)]
    type: LayerType
    name: str = ""
    rect: Rect
    """The layer's axis-aligned bounding box, relative to the root's top left corner."""
    visible: bool = True
    clips: bool = False
    mask: bool = False
    """Whether the layer masks the siblings in front of it instead of being drawn."""
    mask_box: Rect | None = None
    """The box of the mask behind the layer. Nothing of the layer or its descendants shows outside it."""
    drawn: bool = True
    """False if the layer and its descendants only give a shape to others, as masks and boolean operands do."""
    text: str = ""
    runs: list[TextRun] = []
    """The whole text in parts, if they differ in style."""
    style: Style = NO_STYLE
    shape: Literal["rectangle", "ellipse", "line", "vector"] = "rectangle"
    outlines: list[Outline] = []
    """A vector's paths, if the export had them."""
    rotation: float = 0.0
    """The clockwise rotation in degrees, including that of ancestors. `rect` already accounts for it."""
    component: SourceComponent | None = None
    layout: Layout | None = None
    position: Literal["absolute", "fixed", "sticky"] | None = None
    """The positioning mode, if the designer took the layer out of auto-layout or pinned it against scrolling."""
    grid_area: str | None = None
    """The layer's cell in its parent's grid, as a CSS `grid-area`."""
    image: str | None = None
    """The path of the layer's picture, such as `assets/photo.png`. The design may lack the file."""
    children: list["Layer"] = field(default_factory=list)

    def walk(self) -> Iterator["Layer"]:
        """Yield this layer and its descendants in drawing order."""
        stack = [self]
        while stack:
            layer = stack.pop()
            yield layer
            if layer.children:
                stack.extend(reversed(layer.children))


class LayersFile(Struct, kw_only=True):
    """A design's layer tree."""

    format: Literal["layermark-design"]
    version: Literal[1]
    root: Layer


class Twig(Struct, gc=False):
    """Only the nesting of a layer tree, in any tool's format.

    It lets layers be counted in a twentieth of the memory.
    """

    root: "Twig | None" = None
    children: tuple["Twig", ...] | None = None

    def check_size(self) -> None:
        twigs = [self.root or self]
        for twig in twigs:
            twigs += twig.children or ()
            if len(twigs) > limits.LAYERS:
                raise _too_many_layers()


def read_layers(data: bytes) -> Layer:
    """Parse a layers.json and return its root layer."""
    data = checked_json(data)
    if data.count(b"{") > limits.LAYERS:
        decode_checked(data, Twig).check_size()
    root = stored_layers(data)
    check_layers(root)
    return root


def stored_layers(data: bytes) -> Layer:
    """Parse a layers.json that was checked on its way in. The checks take longer than the parsing."""
    return decode_loosely(data, LayersFile, SCORED).root


def encode_layers(root: Layer) -> bytes:
    """Encode a tree as layers.json. Equal trees give equal bytes."""
    return msgspec.json.encode(LayersFile(format="layermark-design", version=1, root=root), order="deterministic")


def lean(layer: Layer) -> Layer:
    """Return an equal layer whose default values are left out when it is encoded."""
    layer = without_defaults(layer)
    if layer.style is not NO_STYLE:
        layer.style = without_defaults(layer.style)
    if layer.layout:
        layer.layout = without_defaults(layer.layout)
    return layer


def check_layers(root: Layer) -> None:
    ids = [layer.id for layer in root.walk()]
    if len(ids) > limits.LAYERS:
        raise _too_many_layers()
    if len(set(ids)) < len(ids):
        ids.sort()
        twice = next(one for one, other in pairwise(ids) if one == other)
        raise InputError(coded("duplicate_layer_id", gettext_noop("Two layers have the id “%(id)s”."), id=twice))
    if not root.rect.area:
        raise InputError(coded("empty_frame", gettext_noop("The frame has no width or no height.")))


def _too_many_layers() -> InputError:
    return InputError(
        coded("too_many_layers", gettext_noop("A design can have at most %(limit)d layers."), limit=limits.LAYERS)
    )
