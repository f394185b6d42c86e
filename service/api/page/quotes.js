// Citations as cards that open the document at their words.
import { h } from "./dom.js";
import { openDocument } from "./viewer.js";

export const STATUS = {
  answered: "Answered", not_found: "Not found", needs_review: "Needs review", conflict: "Conflict", error: "Error",
};

function pincite({ clause, page, last_page, line, place }) {
  const where = page ? (last_page > page ? `pp. ${page}–${last_page}` : `p. ${page}`) : place ?? `line ${line}`;
  return [clause && `${/^\d/.test(clause) ? "§" : ""}${clause}`, where].filter(Boolean).join(", ");
}

export function card(citation, together = [citation]) {
  const onclick = () => openDocument(citation.document, [citation, ...together]);
  return h("button", { className: `quote${citation.superseded ? " superseded" : ""}`, onclick },
    h("q", {}, citation.quote),
    h("cite", {}, `${citation.document}, ${pincite(citation)}${citation.heading && !citation.place ? ` (${citation.heading})` : ""}`));
}

export function evidence({ status, citations, nearest, warnings }) {
  const cards = (some) => some.map((each) => card(each, citations));
  const side = (title, some) => h("div", {}, h("h3", {}, title), cards(some));
  const [old, current] = [true, false].map((state) => citations.filter((each) => each.superseded === state));
  let shown = cards(citations);
  if (status === "conflict" && current.length > 1) {
    const half = current.slice(0, -1);
    shown = [h("div", { className: "sides" }, side("One text says", half), side("Another says", current.slice(-1))), cards(old)];
  } else if (old.length) {
    shown = h("div", { className: "sides" }, side("The later text", current), side("Superseded", old));
  }
  return [
    warnings.map((warning) => h("p", { className: "warning" }, warning)),
    shown,
    nearest.length && [h("p", { className: "quiet" }, "The nearest passages:"), nearest.map((each) => card(each))],
  ];
}
