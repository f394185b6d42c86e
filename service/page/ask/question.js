// The form for a question: its scope, its date, how to read, and the answer that it follows.
import { go } from "../core/address.js";
import { selected } from "../core/selection.js";
import { state } from "../core/state.js";
import { count, some } from "../core/words.js";
import { button, option, select } from "../parts/basics.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { ask } from "./asking.js";

const MODES = [["auto", "Read as much as needed"], ["rag", "Read the best passages"], ["window", "Read every word"], ["staged", "Read in stages"]];
// Only ticks the box, in plain sight. The person has the last word.
const LOOKS_LIKE_A_FOLLOW_UP = /^\s*(and|but|(what|how) about)\b/i;
const today = () => new Date().toLocaleDateString("sv"); // That language writes dates as ISO 8601 does.

// Whether that answer was asked of just these documents, or took over a scope that began with them.
function isScopeOf({ asked }, chosen) {
  const present = new Set(state.live.documents.map(({ name }) => name));
  const scope = new Set(asked.documents.filter((name) => present.has(name)));
  return [...chosen].every((name) => scope.has(name)) && (scope.size === chosen.size || Boolean(asked.follows));
}

// A `draft` is { question, earlier, follows }. `earlier` is the answer that was `onScreen` when it was begun,
// and `follows` is null until the person has said.
export function Question({ input, onScreen, draft, setDraft }) {
  const [mode, setMode] = useState("auto");
  const [asOf, setAsOf] = useState(null);
  const { question, follows } = draft;
  const earlier = question || follows ? draft.earlier : onScreen;
  const isFollowUp = Boolean(earlier) && (follows ?? LOOKS_LIKE_A_FOLLOW_UP.test(question));
  const chosen = selected();
  // With no other selection than before, the service may widen the scope to a contract that the follow-up names.
  const keepsScope = isFollowUp && (!chosen.size || isScopeOf(earlier, chosen));
  const day = asOf ?? (isFollowUp ? earlier.asked.as_of : null);

  async function submit(event) {
    event.preventDefault();
    setDraft({ question: "" });
    const body = { question: input.current.value, mode, as_of: day, documents: keepsScope ? [] : [...chosen], follows: isFollowUp ? earlier.id : null };
    if (!(await ask(body))) setDraft((typed) => (typed.question ? typed : draft));
  }
  let scope = chosen.size ? count(chosen.size, "selected document") : count(state.live.documents.length, "document");
  if (keepsScope && earlier.asked.documents.length) scope = `${some(earlier.asked.documents)}, and any contract that you name`;
  return h("form", { onSubmit: submit },
    h("div", { class: "question" },
      h("input", { ref: input, "aria-label": "Question", value: question, maxLength: 2000, autocomplete: "off", required: true,
        placeholder: "Which law governs the agreement?", onInput: (event) => setDraft({ follows, earlier, question: event.target.value }) }),
      h("button", { class: "primary" }, "Ask"),
      button("Search", () => input.current.reportValidity() && go({ search: question }))),
    h("div", { class: "quiet actions" },
      `In ${scope}.`,
      h("label", {}, "As of ", h("input", { key: isFollowUp ? earlier.asked.as_of : null, type: "date", class: "bare", min: "1900-01-01", max: "2999-12-31", defaultValue: day ?? today(),
        onChange: ({ target }) => target.validity.valid && setAsOf(target.value || null) })),
      select(MODES, mode, setMode, { "aria-label": "How to read", class: "bare" })),
    earlier && option(earlier.id === onScreen?.id ? "Follows the answer below" : `Follows “${earlier.answer.question}”`,
      { checked: isFollowUp, onChange: (event) => setDraft({ question, earlier, follows: event.target.checked }) }));
}
