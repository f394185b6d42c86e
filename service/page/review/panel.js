// The open cell: its evidence, its history, and the buttons that decide it.
import { useLoaded } from "../core/loading.js";
import { may, state } from "../core/state.js";
import { count } from "../core/words.js";
import { button, faint, gap, quietButton, warnings } from "../parts/basics.js";
import { evidence, headline, pinciteLinks } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";
import { shown, tone } from "./cells.js";
import { described } from "./decisions.js";
import { closeCell } from "./grid.js";

// The key, the label, and the name in useDecisions.
export const ACTIONS = [
  ["a", "Accept", "accept"], ["c", "Correct", "correct"], ["r", "Not in the contract", "reject"],
  ["m", "Missed passage", "missed"], ["u", "Undo", "undo"],
];

function keyedButton(label, key, act) {
  // The second click of a double click was aimed at what stood here before. And a press must not clear the selection.
  return button([label, h("kbd", { "aria-hidden": true }, key.toUpperCase())], (event) => event.detail < 2 && act(),
    { onMouseDown: (event) => event.preventDefault(), "aria-keyshortcuts": key });
}

export function Panel({ table, target, decisions, next }) {
  const { document, row, item, cell } = target;
  const offerPassage = (passage) => may("reviewer") && button("Use this passage", () => decisions.missed(target, passage));
  return h("section", { id: "cell", "aria-label": "The open cell", tabIndex: 0 },
    h("div", { class: "heading" },
      h("div", { class: "actions" }, h("h2", {}, item.title), gap(), keyedButton("Next", "n", next), quietButton("Close", closeCell)),
      may("reviewer") && h("div", { class: "actions" }, ACTIONS.map(([key, label, name]) => keyedButton(label, key, () => decisions[name](target))))),
    faint(`${document}: ${item.question}`),
    cell ? findings(target, offerPassage) : h("p", {}, `This cell has not been worked out.${may("reviewer") ? " Choose Run review." : ""}`),
    warnings(row.warnings),
    h(History, { table, target }));
}

function findings({ document, cell }, beside) {
  const { flag, decision, made_by: madeBy } = cell;
  const tag = (look, text) => h("p", {}, h("span", { class: `tag ${look}` }, text));
  return [
    headline(shown(cell), cell.status),
    cell.sentence && h("p", {}, cell.sentence),
    cell.terms.map(({ name, text, citations }) => h("p", { class: "term" }, h("b", {}, `${name}: `), text, " ", pinciteLinks(citations, document))),
    cell.unconfirmed && tag("check", "Unconfirmed: the reader has not checked this yet"),
    flag && tag(tone(cell), flag.text),
    decision && cell.decided.split("\n").map((line) => tag(decision.stale ? "check" : "decided", line)),
    cell.reason && !cell.sentence.includes(cell.reason) && h("p", {}, cell.reason),
    evidence(cell, beside),
    madeBy && faint(`Made by ${madeBy.reader ?? "the scan"}, Pincite ${madeBy.version ?? "0.4.4 or earlier"}.`),
  ];
}

function History({ table, target: { document, item, cell } }) {
  const { cursor, playbooks } = state.live.changes;
  const { data = [] } = useLoaded(`${table.url}/history/${encodeURIComponent(document)}`, [cursor, playbooks, cell?.decision?.id].join());
  const entries = data.filter((each) => each.item === item.title).reverse();
  return entries.length > 0 && h("details", { id: "history" },
    h("summary", {}, `History: ${count(entries.length, "step")}`),
    h("ol", { reversed: true }, entries.map(({ decision }) =>
      h("li", {}, described(decision), decision.citations.map((each) => h("q", { class: "quiet" }, each.quote))))));
}
