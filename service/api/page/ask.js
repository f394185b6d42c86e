import { events, get, within } from "./api.js";
import { shelf } from "./documents.js";
import { $, count, empty, fill, h, sentence } from "./dom.js";
import { STATUS, card, evidence } from "./quotes.js";
import { openDocument, unmark } from "./viewer.js";

const MODES = { rag: "Reading the best passages", window: "Reading every word", staged: "Reading in stages" };
let asking = new AbortController();

export function resetAnswer() {
  asking.abort();
  fill($("answer"), empty(shelf.documents.length
    ? "Ask a question. The answer opens beside this, at the words that it rests on."
    : "There are no documents in this matter yet. Add PDF, Word, HTML or text files on the left."));
}
addEventListener("shelf", () => $("answer").querySelector(".empty") && resetAnswer());
addEventListener("deleted", resetAnswer);

function step({ kind, question, value, remark, citations, sources }) {
  const from = sources.length ? ` (from ${sources.join(" and ")})` : "";
  return h("li", {}, h("span", { className: "quiet" }, `${sentence(kind + from)} `), `${question} `, value && h("b", {}, value),
    remark && h("div", { className: "quiet" }, remark), citations.map((each) => card(each)));
}

function show(answer) {
  const { coverage, citations } = answer;
  const read = `${coverage.shown_characters.toLocaleString("en")} of ${count(coverage.characters, "character")}`;
  fill($("answer"),
    h("p", { className: `headline ${answer.status}` }, answer.answer ?? STATUS[answer.status]),
    answer.reason && h("p", {}, answer.reason),
    evidence(answer),
    h("details", {}, h("summary", {}, `How this was reached: ${count(answer.ledger.length, "step")}`),
      h("p", { className: "quiet" }, answer.mode_reason), h("ol", { className: "ledger" }, answer.ledger.map(step))),
    h("p", { className: "quiet" }, `Searched ${count(coverage.documents, "document")} and read ${read}, in ${Math.ceil(answer.seconds)} s.`));
  if (citations.length) return openDocument(citations[0].document, citations);
}

async function attempt(first, work) {
  asking.abort();
  asking = new AbortController();
  unmark();
  const [state, bar, ledger] = [h("span", {}, first), h("progress"), h("ol", { className: "ledger" })];
  fill($("answer"), h("p", {}, bar, " ", state, " ", h("button", { className: "quiet", onclick: resetAnswer }, "Stop")), ledger);
  try {
    await work({ signal: asking.signal, state, bar, ledger });
  } catch (error) {
    if (error.name === "AbortError") return;
    const said = error.status === 429 ? `Pincite is busy with other questions. Ask again in about ${error.wait} s.` : error.message;
    fill($("answer"), h("p", { className: "headline" }, "No answer"), h("p", { className: "failed" }, sentence(said)));
  }
}

$("ask-form").onsubmit = (event) => {
  event.preventDefault();
  const body = { question: $("question").value, mode: $("mode").value, documents: [...shelf.ticked] };
  attempt("Sending", async ({ signal, state, bar, ledger }) => {
    for await (const [kind, data] of events(within("ask/stream"), { body, signal })) {
      if (kind === "answer") return show(data);
      if (kind === "error") throw new Error(data.error.message);
      if (kind === "queued") fill(state, data.ahead ? `Waiting behind ${count(data.ahead, "question")}` : "Waiting for the models");
      if (kind === "stage") fill(state, MODES[data.mode]);
      if (kind === "entry") ledger.append(step(data));
      if (kind === "progress") {
        fill(state, data.task);
        if (data.done < data.total) Object.assign(bar, { max: data.total, value: data.done });
        else bar.removeAttribute("value");
      }
    }
    throw new Error("The connection broke before the answer came. Ask again.");
  });
};

$("search").onclick = () => {
  if (!$("ask-form").reportValidity()) return;
  const body = { query: $("question").value, documents: [...shelf.ticked] };
  attempt("Searching", async ({ signal }) => {
    const { passages, warnings } = await get(within("search"), { body, signal });
    fill($("answer"), warnings.map((each) => h("p", { className: "warning" }, each)),
      passages.length ? passages.map((each) => card(each)) : h("p", {}, "No passage matches. Try other words."));
  });
};
