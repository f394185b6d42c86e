// The reader's turns, and the calculations made for it.
import { faint } from "../parts/basics.js";
import { pinciteLinks } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";

const KINDS = {
  finding: "Found", calculation: "Calculated", search: "Looked further", link: "Followed a reference", sweep: "Read",
  superseded: "Superseded", open: "Not settled", conflict: "Conflict", objection: "Failed a check",
};

// A step does not repeat the question that was `asked`.
export function ledger(entries, asked) {
  return h("ol", { class: "ledger" }, entries.map(({ id, kind, question, value, remark, citations }) =>
    h("li", { key: id, value: id, class: kind },
      h("span", { class: "quiet" }, `${KINDS[kind] ?? kind}: `),
      question !== asked && `${question}${kind === "calculation" && value ? " =" : ""} `,
      value && h("b", {}, value),
      remark && faint(remark),
      citations.length > 0 && h("p", {}, pinciteLinks(citations)))));
}
