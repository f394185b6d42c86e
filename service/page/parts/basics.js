// Preact makes a text node of every string, so a document's words are never markup.
import { may } from "../core/state.js";
import { sentence } from "../core/words.js";
import { h } from "../vendor/preact.js";

export const empty = (...content) => h("p", { class: "empty" }, content);
export const noDocuments = () =>
  empty(`There are no documents in this matter yet. ${may("reviewer") ? "Add some under Ask." : "A reviewer can add some."}`);
export const faint = (...content) => h("p", { class: "quiet" }, content);
export const gap = () => h("span", { class: "gap" });
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);
export const button = (label, onClick, more = {}) => h("button", { type: "button", onClick, ...more }, label);
export const quietButton = (label, onClick, more = {}) => button(label, onClick, { class: "quiet", ...more });
export const option = (label, more) => h("label", { class: "option" }, h("input", { type: "checkbox", ...more }), h("span", {}, label));

// Many would crowd out what they are about, so all but the first few are folded.
export function warnings(texts) {
  const drawn = texts.map((text) => h("p", { class: "warning" }, sentence(text)));
  if (drawn.length <= 3) return drawn;
  return [drawn.slice(0, 2), h("details", {}, h("summary", { class: "warning" }, `${drawn.length - 2} more warnings`), drawn.slice(2))];
}

// `options` are pairs of a value and its label.
export function select(options, value, onChoice, more = {}) {
  return h("select", { value, onChange: (event) => onChoice(event.target.value), ...more },
    options.map(([each, label]) => h("option", { value: each }, label)));
}

// What stands in the place of something from useLoaded until it is there.
export function waitingFor({ error, retry }, text = "Loading…") {
  if (!error) return empty(text);
  return h("div", { class: "empty", role: "alert" }, h("p", {}, sentence(error.message)), error.status !== 404 && button("Try again", retry));
}

// The label of each column, then each row's cells.
export function plainTable(labels, rows, more = {}) {
  return h("table", { class: "plain", ...more },
    h("thead", {}, h("tr", {}, labels.map((label) => h("th", { scope: "col" }, label)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));
}
