import { link } from "../core/address.js";
import { within } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { selected } from "../core/selection.js";
import { may, state } from "../core/state.js";
import { STATUS } from "../core/words.js";
import { empty, quietButton, waitingFor, warnings } from "../parts/basics.js";
import { card } from "../parts/quotes.js";
import { Documents } from "../room/documents.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { withViewer } from "../viewer/viewer.js";
import { Answer, askedBy } from "./answer.js";
import { inProgress, stepOf } from "./asking.js";
import { Question } from "./question.js";

const LISTED = 20;

export function Ask() {
  const { address, live } = state;
  const input = useRef();
  const [draft, setDraft] = useState({ question: address.search ?? "" });
  const open = live.questions.find((each) => each.id === address.answer);
  const loaded = useLoaded(address.answer && !open && within(`answers/${encodeURIComponent(address.answer)}`), live.changes.answers);
  const found = useLoaded(address.search && within("search"), live.changes.documents, { body: { query: address.search, documents: [...selected()] } });
  const stored = open?.unstored ?? loaded.data;
  const { citations = [], nearest = [], statements = [], ledger = open?.entries ?? [], table = [] } = stored?.answer ?? {};
  const parts = [...statements, ...ledger, ...table.flatMap((row) => row.fields)];
  const others = [...nearest, ...parts.flatMap((each) => each.citations), ...(found.data?.passages ?? [])];
  useLayoutEffect(() => {
    if (address.answer) document.getElementById("asking").firstChild.scrollIntoView({ block: "end" });
  }, [address.answer, state.address.document ? null : state.visits]);

  function followUp() {
    setDraft({ question: draft.question, earlier: stored, follows: true });
    input.current.focus();
  }
  let result = empty(live.documents.length
    ? "Ask a question. The document opens at the words that the answer rests on."
    : `There are no documents in this matter yet. ${may("reviewer") ? "Add PDF, Word, Excel, e-mail or text files." : "A reviewer can add some."}`);
  if (stored) result = h(Answer, { stored, followUp });
  else if (open) result = inProgress(open);
  else if (address.answer) result = waitingFor(loaded);
  else if (address.search) result = found.data ? passages(found.data) : waitingFor(found, "Searching…");

  return withViewer(
    h("div", { id: "ask" },
      h(Documents),
      h("div", { id: "asking" }, h(Question, { input, onScreen: loaded.data, draft, setDraft }), result, h(Earlier))),
    { name: citations[0]?.document, marks: citations, others });
}

function passages(found) {
  return h("div", { id: "found" }, warnings(found.warnings), found.passages.length ? found.passages.map(card) : empty("No passage matches. Try other words."));
}

function Earlier() {
  const [offset, setOffset] = useState(0);
  const { data = { items: [], total: 0 } } = useLoaded(within(`answers?offset=${offset}&limit=${LISTED}`), state.live.changes.answers);
  const open = state.live.questions.filter(({ id, key }) => key === state.me.key && !data.items.some((each) => each.id === id));
  const entry = (id, question, ...lines) => h("li", { key: id }, h("a", { href: link({ answer: id }), "aria-current": id === state.address.answer }, question), lines);
  return data.total + open.length > 0 && h("section", { id: "answers", "aria-label": "Asked in this matter" },
    h("h2", {}, "Asked in this matter"),
    h("ul", {},
      open.map((each) => entry(each.id, each.asked.question, h("small", { class: each.error ? "failed" : "quiet" }, stepOf(each)))),
      data.items.map((each) => entry(each.id, each.question, h("small", {}, each.answer ?? STATUS[each.status]), h("small", { class: "quiet" }, askedBy(each))))),
    offset > 0 && quietButton("Newer", () => setOffset(offset - LISTED)),
    offset + LISTED < data.total && quietButton("Older", () => setOffset(offset + LISTED)));
}
