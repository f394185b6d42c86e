// One answer: what it says, the statements that it rests on, and how it was reached.
import { go, link } from "../core/address.js";
import { send, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { attempt } from "../core/notices.js";
import { may } from "../core/state.js";
import { count, STATUS, when } from "../core/words.js";
import { button, faint, quietButton, warnings } from "../parts/basics.js";
import { copy, dialog } from "../parts/dialog.js";
import { evidence, headline } from "../parts/quotes.js";
import { exportButton } from "../reports/common.js";
import { h } from "../vendor/preact.js";
import { ledger } from "./ledger.js";
import { AnswerTable } from "./table.js";

export const askedBy = ({ by, at }) => (by ? `${by}, ${when(at)}` : when(at));

// The answer has no `id` where the library could not keep it.
export function Answer({ stored, followUp }) {
  const { asked, answer, scope, earlier_question: earlier, columns, values } = stored;
  const { id, coverage, table } = answer;
  const url = id && within(`answers/${id}`);
  const read = `${coverage.shown_characters.toLocaleString("en")} of ${count(coverage.characters, "character")}`;
  return h("article", { id: "answer", "aria-live": "polite" },
    earlier && faint("Follows ", h("a", { href: link({ answer: asked.follows }) }, earlier)),
    h("h2", {}, answer.question),
    headline(answer.answer ?? STATUS[answer.status], answer.status),
    h("p", { id: "scope", class: "quiet" }, scope),
    answer.reason && h("p", {}, answer.reason),
    table.length
      ? [
        warnings(answer.warnings),
        h(AnswerTable, { key: stored.id, table, columns, values, url }),
        h("details", {}, h("summary", {}, "The statements and their quotes"), evidence({ ...answer, warnings: [] })),
      ]
      : evidence(answer),
    id ? actions(id, url, followUp) : h("p", { class: "warning" }, "This answer could not be stored, and goes when the service stops."),
    h("details", {}, h("summary", {}, `How this was reached: ${count(answer.ledger.length, "step")}`), faint(answer.mode_reason), ledger(answer.ledger, answer.question)),
    faint(`${askedBy(stored)}. Searched ${count(coverage.documents, "document")} and read ${read}, in ${Math.ceil(answer.seconds)} s.`));
}

function actions(id, url, followUp) {
  const copyText = async () => copy(await (await send(`${url}/export?format=txt`)).text());
  const remove = () => dialog("Delete this answer?", h("p", {}, "It goes for your colleagues too."), "Delete", async () => {
    await send(url, { method: "DELETE" });
    go({}, { replace: true });
    await refresh();
  });
  return h("div", { class: "actions" },
    button("Follow up", followUp),
    button("Copy with pincites", () => attempt("The answer was not copied", copyText)),
    button("Copy link", () => copy(new URL(link({ answer: id, in: null }), location.href).href)),
    exportButton("Export to Word", `${url}/export`),
    may("reviewer") && quietButton("Delete", remove));
}
