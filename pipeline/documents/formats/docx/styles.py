"""Properties that a paragraph or run takes from its style and the styles beneath that."""

from collections.abc import Iterator

from pincite.pipeline.documents.formats.docx.package import Element, Package, is_on, value


class Styles:
    def __init__(self, package: Package) -> None:
        self._styles = {style.get("styleId"): style for style in package.children("styles", "style")}
        defaults = (key for key, s in self._styles.items() if s.get("type") == "paragraph" and is_on(s.get("default")))
        self._default = next(defaults, None)

    def lineage(self, key: str | None) -> Iterator[Element]:
        seen = set()
        while key in self._styles and key not in seen:
            seen.add(key)
            yield self._styles[key]
            key = value(self._styles[key], "basedOn")

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return list(self.lineage(value(paragraph, "pPr/pStyle") or self._default))

    def of_run(self, run: Element, paragraph_styles: list[Element]) -> list[Element]:
        """The run and its styles, in the order in which their properties count."""
        return [run, *self.lineage(value(run, "rPr/rStyle")), *paragraph_styles]


def first_value(holders: list[Element], path: str) -> str | None:
    return next((found for holder in holders if (found := value(holder, path)) is not None), None)
