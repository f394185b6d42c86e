import { go, link } from "../core/address.js";
import { within } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { state } from "../core/state.js";
import { count, STATUS } from "../core/words.js";
import { button, empty, option, quietButton, select, waitingFor, warnings } from "../parts/basics.js";
import { card } from "../parts/quotes.js";
import { useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { withViewer } from "../viewer/viewer.js";
import { Answer, askedBy } from "./answer.js";
import { ask, inProgress } from "./asking.js";
import { Documents } from "./documents.js";

const MODES = [["auto", "Read as much as needed"], ["rag", "Read the best passages"], ["window", "Read every word"], ["staged", "Read in stages"]];
const LISTED = 20;
// Only ticks the box, in plain sight. The person has the last word.
const LOOKS_LIKE_A_FOLLOW_UP = /^\s*(and|but|(what|how) about)\b/i;

const ticked = () => state.ticked.filter((name) => state.live.documents.some((each) => each.name === name));

export function Ask() {
  const { address, live } = state;
  const input = useRef();
  const [follows, setFollows] = useState(null); // Null until the person has said.
  const loaded = useLoaded(address.answer && within(`answers/${encodeURIComponent(address.answer)}`), live.changes.answers);
  const found = useLoaded(address.search && within("search"), live.changes.documents, { body: { query: address.search, documents: ticked() } });
  const stored = address.answer || address.search ? loaded.data : state.unstored;
  const { citations = [], nearest = [], statements = [], ledger = [] } = stored?.answer ?? {};
  const others = [...nearest, ...[...statements, ...ledger].flatMap((each) => each.citations), ...(found.data?.passages ?? [])];
  const pending = state.asking.filter((each) => each.matter === address.matter);

  function followUp() {
    setFollows(true);
    input.current.focus();
  }
  let result = !pending.length && empty(live.documents.length
    ? "Ask a question. The document opens at the words that the answer rests on."
    : "There are no documents in this matter yet. Add PDF, Word, Excel, e-mail or text files.");
  if (stored) result = h(Answer, { stored, followUp });
  else if (address.answer) result = waitingFor(loaded);
  else if (address.search) result = found.data ? passages(found.data) : waitingFor(found, "Searching…");

  return withViewer(
    h("div", { id: "ask" },
      h(Documents),
      h("div", { id: "asking" }, h(Question, { input, earlier: stored?.id && stored, follows, setFollows }), pending.map(inProgress), result, h(Earlier))),
    { name: citations[0]?.document, marks: citations, others });
}

function passages(found) {
  return h("div", { id: "found" }, warnings(found.warnings), found.passages.length ? found.passages.map(card) : empty("No passage matches. Try other words."));
}

function Question({ input, earlier, follows, setFollows }) {
  const [question, setQuestion] = useState(state.address.search ?? "");
  const [mode, setMode] = useState("auto");
  const isFollowUp = Boolean(earlier) && (follows ?? LOOKS_LIKE_A_FOLLOW_UP.test(question));
  const documents = ticked();

  function submit(event) {
    event.preventDefault();
    ask({ question, mode, documents, follows: isFollowUp ? earlier.id : null });
    setQuestion("");
    setFollows(null);
  }
  let scope = documents.length ? count(documents.length, "ticked document") : count(state.live.documents.length, "document");
  if (isFollowUp && !documents.length && earlier.asked.documents.length) scope = earlier.asked.documents.join(", ");
  return h("form", { onSubmit: submit },
    h("div", { class: "question" },
      h("input", { ref: input, "aria-label": "Question", value: question, maxLength: 2000, autocomplete: "off", required: true,
        placeholder: "Which law governs the agreement?", onInput: (event) => setQuestion(event.target.value) }),
      h("button", { class: "primary" }, "Ask"),
      button("Search", () => input.current.reportValidity() && go({ search: question }))),
    h("div", { class: "quiet actions" },
      `In ${scope}.`,
      select(MODES, mode, setMode, { "aria-label": "How to read", class: "bare" }),
      earlier && option("Follows the answer below", { checked: isFollowUp, onChange: (event) => setFollows(event.target.checked) })));
}

function Earlier() {
  const [offset, setOffset] = useState(0);
  const { data } = useLoaded(within(`answers?offset=${offset}&limit=${LISTED}`), state.live.changes.answers);
  return data?.total > 0 && h("section", { id: "answers", "aria-label": "Asked in this matter" },
    h("h2", {}, "Asked in this matter"),
    h("ul", {}, data.items.map((each) => h("li", { key: each.id },
      h("a", { href: link({ answer: each.id }), "aria-current": each.id === state.address.answer }, each.question),
      h("small", {}, each.answer ?? STATUS[each.status]),
      h("small", { class: "quiet" }, askedBy(each))))),
    offset > 0 && quietButton("Newer", () => setOffset(offset - LISTED)),
    offset + LISTED < data.total && quietButton("Older", () => setOffset(offset + LISTED)));
}
