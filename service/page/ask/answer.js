// One answer: what it says, the statements that it rests on, and how it was reached.
import { go, link } from "../core/address.js";
import { download, send, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { attempt } from "../core/notices.js";
import { may } from "../core/state.js";
import { count, sentence, STATUS, when } from "../core/words.js";
import { button, faint, quietButton } from "../parts/basics.js";
import { copy, dialog } from "../parts/dialog.js";
import { card, evidence, headline } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";

export function ledger(entries) {
  return h("ol", { class: "ledger" }, entries.map(({ kind, question, value, remark, citations, sources }) =>
    h("li", {},
      h("span", { class: "quiet" }, sentence(sources.length ? `${kind} (from ${sources.join(" and ")})` : kind)),
      ` ${question} `,
      value && h("b", {}, value),
      remark && faint(remark),
      citations.map(card))));
}

export const askedBy = ({ by, at }) => (by ? `${by}, ${when(at)}` : when(at));

// `id` is missing where the library could not keep the answer.
export function Answer({ stored, followUp }) {
  const { id, asked, answer } = stored;
  const { coverage } = answer;
  const scope = asked.documents.length ? ` Limited to ${asked.documents.join(", ")}.` : "";
  const read = `${coverage.shown_characters.toLocaleString("en")} of ${count(coverage.characters, "character")}`;
  return h("article", { id: "answer", "aria-live": "polite" },
    h("h2", {}, answer.question),
    headline(answer.answer ?? STATUS[answer.status], answer.status),
    answer.reason && h("p", {}, answer.reason),
    evidence(answer),
    id ? actions(id, followUp) : h("p", { class: "warning" }, "This answer could not be stored, and goes when the page is reloaded."),
    h("details", {}, h("summary", {}, `How this was reached: ${count(answer.ledger.length, "step")}`), faint(answer.mode_reason), ledger(answer.ledger)),
    faint(id && `${askedBy(stored)}. `, `Searched ${count(coverage.documents, "document")} and read ${read}, in ${Math.ceil(answer.seconds)} s.${scope}`));
}

function actions(id, followUp) {
  const url = within(`answers/${id}`);
  const copyText = async () => copy(await (await send(`${url}/export?format=txt`)).text());
  const remove = () => dialog("Delete this answer?", h("p", {}, "It goes for your colleagues too."), "Delete", async () => {
    await send(url, { method: "DELETE" });
    go({}, { replace: true });
    await refresh();
  });
  return h("div", { class: "actions" },
    button("Follow up", followUp),
    button("Copy with pincites", () => attempt("The answer was not copied", copyText)),
    button("Copy link", () => copy(new URL(link({ answer: id }), location.href).href)),
    button("Export to Word", () => attempt("The answer was not exported", () => download(`${url}/export`, "answer.docx"))),
    may("reviewer") && quietButton("Delete", remove));
}
