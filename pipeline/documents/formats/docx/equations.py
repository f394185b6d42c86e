"""Word's equations (ECMA-376, 22.1) on one line, as a spreadsheet would have them: "(A-B)/(B+C)", "1.04^3"."""

import re
from collections.abc import Callable

from pincite.pipeline.documents.formats.docx.package import Element, is_on, value

_SINGLE = re.compile(r"[$€£]?\d+(?:[.,]\d+)*%?|[^\W\d]+(?:_\w+)?|[^\w\s]")
_OPERATORS = frozenset("=+-−×*·(<>≤≥≈,[{ ")
_SCRIPTS = {"sub": "_", "sup": "^"}


def equation_text(element: Element, words: Callable[[Element], str]) -> str:
    """`words` reads a run."""
    pieces = [(child.tag, text) for child in element if (text := _piece(child, words))]
    line = ""
    for at, (tag, text) in enumerate(pieces):
        following = pieces[at + 1][1] if at + 1 < len(pieces) else ""
        # Beside another factor, "1/2" and "x" must not become "1/2x", nor "2" and "1/2" become "21/2".
        beside = (line and line[-1] not in _OPERATORS) or (following and following[0] not in {*_OPERATORS, ")", "."})
        if tag == "f" and beside:
            text = f"({text})"
        elif line[-1:].isalnum() and text[0].isalnum() and (tag, pieces[at - 1][0]) != ("r", "r"):
            line += " "
        line += text
    return line


def _piece(element: Element, words: Callable[[Element], str]) -> str:
    tag = element.tag
    if tag == "r":
        return words(element)
    if tag.endswith("Pr") or tag in ("del", "moveFrom"):
        return ""

    def each(name: str, within: Element = element) -> list[str]:
        return [equation_text(child, words).strip() for child in within.iterfind(name)]

    def part(name: str) -> str:
        return "".join(each(name))

    def sign(name: str, default: str) -> str:
        stated = value(element, f"{tag}Pr/{name}")
        return default if stated is None else stated

    def scripts() -> str:
        return "".join(mark + _grouped(text) for name, mark in _SCRIPTS.items() if (text := part(name)))

    if element.find(f"{tag}Pr/ctrlPr/del") is not None:  # The structure is deleted, and any words in it stay.
        return equation_text(element, words)
    match tag:
        case "f" if sign("type", "bar") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return f"{_grouped(part('num'))}/{_grouped(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return _grouped(part("e")) + scripts()
        case "sPre":
            return f"{scripts()} {_grouped(part('e'))}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").replace("|", "¦").join(each("e")) + sign("endChr", ")")
        case "rad":
            degree = part("deg")
            return f"{_grouped(part('e'))}^(1/{_grouped(degree)})" if degree else f"√({part('e')})"
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {_grouped(part('e'))}"
        case "func":
            argument = part("e")
            return part("fName") + (argument if _is_bracketed(argument) else f"({argument})")
        case "limLow" | "limUpp":
            return f"{part('e')}{'_' if tag == 'limLow' else '^'}{_grouped(part('lim'))}"
        case "acc" | "bar":
            return _grouped(part("e")) + sign("chr", "\u0302" if tag == "acc" else "\u0305")
        case "eqArr":
            return "; ".join(each("e")).replace("&", " ")
        case "m":
            return "; ".join(", ".join(each("e", row)) for row in element.iterfind("mr"))
        case "phant" if not is_on(sign("show", "1")):
            return ""
    return equation_text(element, words)


def _grouped(text: str) -> str:
    return text if not text or _SINGLE.fullmatch(text) or _is_bracketed(text) else f"({text})"


def _is_bracketed(text: str) -> bool:
    """As "(a+b)" is, and "(a)+(b)" is not."""
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth <= 0:
            return 0 < at == len(text) - 1
    return False
