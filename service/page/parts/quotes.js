// Citations as cards that open the document at their words.
import { showPassage } from "../core/address.js";
import { oneLine, pincite } from "../core/words.js";
import { h } from "../vendor/preact.js";
import { button, faint, warnings } from "./basics.js";

export function headline(text, status) {
  return h("p", { class: `headline ${status} ${text.length > 90 ? "long" : ""}` }, text);
}

function source(citation) {
  const heading = citation.heading && !citation.place ? ` (${citation.heading})` : "";
  return h("cite", {}, `${citation.document}, ${pincite(citation)}${heading}`);
}

// Words that were selected on the page have no pincite yet.
export const quoted = (citation) => [h("q", {}, citation.quote), "line" in citation && source(citation)];

export function card(citation) {
  return button(quoted(citation), () => showPassage(citation), { class: citation.superseded ? "quote superseded" : "quote" });
}

// They name their document unless it is `own`, as an amendment is not.
export function pinciteLinks(citations, own) {
  const labelOf = (each) => (each.document === own ? pincite(each) : `${each.document}, ${pincite(each)}`);
  return [...Map.groupBy(citations, labelOf)].map(([label, alike]) =>
    button(label, () => showPassage(alike[0]), { class: "pincite", title: alike.map((each) => oneLine(each.quote)).join("\n") }));
}

const overlap = (one, other) => one.document === other.document && one.start < other.end && other.start < one.end;

// A statement in the document's own words is shown once, as its quote.
function statement({ text, citations }) {
  const isQuote = citations.some((each) => oneLine(each.quote).includes(text));
  return h("li", {}, !isQuote && h("p", {}, text), citations.map(card));
}

function sides(...parts) {
  return h("div", { class: "sides" }, parts.map(([title, citations]) => h("div", {}, h("h3", {}, title), citations.map(card))));
}

// Of an answer or a cell. `beside` draws what goes with each of the nearest passages.
export function evidence({ status, statements = [], citations, nearest, warnings: cautions }, beside = () => null) {
  const old = citations.filter((each) => each.superseded);
  const current = citations.filter((each) => !each.superseded);
  let shown = current.map(card);
  if (status === "conflict" && current.length > 1) {
    shown = sides(["One text says", current.slice(0, -1)], ["Another says", current.slice(-1)]);
  } else if (statements.length) {
    const others = current.filter((each) => !statements.some((said) => said.citations.some((cited) => overlap(cited, each))));
    shown = [h("ul", { class: "statements", "aria-label": "Statements" }, statements.map(statement)), others.map(card)];
  }
  return [
    warnings(cautions),
    shown,
    old.length > 0 && [faint("Superseded:"), old.map(card)],
    nearest.length > 0 && [faint("The nearest passages:"), nearest.map((each) => [card(each), beside(each)])],
  ];
}
