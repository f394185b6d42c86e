"""How an element is shown, from its tag, its attributes and its style."""

import re
from dataclasses import dataclass
from itertools import islice

from lxml import etree
from tinycss2.color3 import parse_color

from pincite.pipeline.documents.formats.numerals import NOTE_MARKS
from pincite.pipeline.documents.formats.symbols import symbol_font

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption footer h1 h2 h3 h4
    h5 h6 header hr legend li main nav ol p pre section summary table td th tr ul""".split()
)
_NOTHING = re.compile(r"0*\.?0+[a-z%]*")
_FAR_OFF = re.compile(r"-(?:\d{4,}|\d{3}r?em)")


@dataclass(frozen=True)
class ComputedStyle:
    """How an element's own text is shown. Its children inherit this, and may undo `hidden` and the colours."""

    hidden: bool = False
    sizeless: bool = False
    struck: bool = False
    raised: bool = False
    preformatted: bool = False
    font: str = ""
    colour: object = (0, 0, 0, 1)
    ground: object = (1, 1, 1, 1)  # None where it is a picture, or a linked style sheet may set it.

    @property
    def leaves_no_mark(self) -> bool:
        if not isinstance(self.colour, tuple):
            return self.sizeless
        if not isinstance(self.ground, tuple):
            return self.sizeless or not self.colour[3]
        contrast = max(abs(a - b) for a, b in zip(self.colour[:3], self.ground[:3], strict=True))
        return self.sizeless or bool(contrast * self.colour[3] < 0.03)


def look_of(element: etree._Element, style: dict[str, str], outer: ComputedStyle) -> ComputedStyle:
    tag = element.tag
    if not style and not element.attrib and tag not in ("s", "strike", "pre"):
        return outer
    lines = style.get("text-decoration-line") or style.get("text-decoration")
    shown = style.get("visibility", "inherit")
    hidden = outer.hidden if shown == "inherit" else shown in ("hidden", "collapse")
    shorthand = re.sub(r"^.*\d(?:[a-z]{2,3}|%)?\s+(?=\D)", "", style.get("font", ""))  # The families follow the size.
    font = (style.get("font-family") or shorthand or element.get("face") or "").split(",")[0]
    size = style.get("font-size") or style.get("font") or element.get("size")
    colour = style.get("color") or (element.get("color") if tag == "font" else element.get("text"))
    grounds = [style.get(name) for name in ("background-image", "background-color", "background")]
    grounds += [element.get("background"), element.get("bgcolor")]
    ground = next((each for each in grounds if each and each not in ("none", "transparent")), None)
    behind = None if style.get("position") == "absolute" else outer.ground  # A moved element may lie on anything.
    return ComputedStyle(
        hidden=hidden,
        sizeless=bool(_NOTHING.fullmatch(style.get("font-size", ""))) if size else outer.sizeless,
        struck=outer.struck or ("line-through" in lines if lines else tag in ("s", "strike")),
        raised=outer.raised,
        preformatted=outer.preformatted or tag == "pre",
        font=(symbol_font(font) or "") if font else outer.font,
        colour=(parse_color(colour) or colour) if colour else outer.colour,
        ground=_opaque(ground) if ground else behind,
    )


def _opaque(ground: str) -> object:
    colour = parse_color(ground)
    return colour if isinstance(colour, tuple) and colour[3] == 1 else None


def is_out_of_sight(element: etree._Element, style: dict[str, str]) -> bool:
    """Whether the element is invisible, together with all that is inside it."""
    display = style.get("display", "none" if element.get("hidden") is not None else "")
    moved = style.get("position") in ("absolute", "fixed") and _FAR_OFF.match(style.get("left", ""))
    return bool(display == "none" or _NOTHING.fullmatch(style.get("opacity", "")) or moved)


def is_raised(element: etree._Element, style: dict[str, str]) -> bool:
    moved_up = style.get("top", "").startswith("-") or re.match(r"[0.]*[1-9]", style.get("bottom", ""))
    aligned = style.get("vertical-align", "")
    return (
        element.tag == "sup"
        or aligned == "super"
        or (element.tag not in BLOCKS and "font-size" in style and aligned in ("top", "text-top"))
        or (element.tag not in BLOCKS and style.get("position") == "relative" and bool(moved_up))
    )


def is_a_mark(element: etree._Element) -> bool:
    """Note marks alone: not a whole note, nor all that follows a tag that was left open."""
    if len(list(islice(element.iter(), 40))) == 40 or any(each.tag in BLOCKS for each in element.iterdescendants()):
        return False
    text = "".join(map(str, element.itertext())).strip()
    return (len(text) <= 8 and not re.search(r"[$€£]", text)) or bool(NOTE_MARKS.fullmatch(text))


def breaks_page(style: dict[str, str]) -> bool:
    return any("break-" in name and value in ("always", "page") for name, value in style.items())
