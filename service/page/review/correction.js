// The dialog for a corrected value or a missed passage. All of it can be done by keyboard.
import { spanOf } from "../core/address.js";
import { within } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { button, faint, field, option, waitingFor } from "../parts/basics.js";
import { Dialog } from "../parts/dialog.js";
import { quoted } from "../parts/quotes.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { isDecided } from "./cells.js";

const SAMPLES = { date: "31 March 2027", duration: "30 days", money: "USD 50,000" };
const KEEP = "keep";
const keyOf = (passage) => `${passage.document} ${spanOf(passage)}`;

// `passage` is one that the reviewer has already pointed at.
export function Correction({ target: { row, item, cell }, verdict, passage, save, close }) {
  const canKeep = verdict === "correct" && item.type !== "clause" && cell?.citations.length > 0;
  const [chosen, setChosen] = useState(passage ?? (canKeep ? KEEP : null));
  const [query, setQuery] = useState(chosen ? null : item.question);
  const body = { query, documents: [row.document, ...row.amendments], limit: 6 };
  const found = useLoaded(query && within("search"), null, { body });
  const nearest = query === item.question ? cell?.nearest ?? [] : [];
  const offered = [passage, ...nearest, ...(found.data?.passages ?? []), chosen].filter((each) => each && each !== KEEP);
  const passages = [...new Map(offered.map((each) => [keyOf(each), each])).values()];
  const words = useRef();
  const search = () => setQuery(words.current.value.trim() || item.question);

  function searchOnEnter(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    search();
  }
  function act({ value, note }) {
    if (!chosen) throw new Error("choose the passage that says so");
    return save({ verdict, value: value || null, note, passages: chosen === KEEP ? [] : [chosen] });
  }
  const radio = (label, value, checked) => option(label, { type: "radio", name: "passage", checked, onChange: () => setChosen(value) });
  const answer = item.type !== "clause" && h(Value, { key: "value", item, cell, required: chosen === KEEP, isFirst: canKeep || Boolean(passage) });
  const picker = h("fieldset", { key: "passage" }, h("legend", {}, "The passage that says so"),
    h("div", { class: "question" },
      h("input", { ref: words, type: "search", "aria-label": "Search the contract", placeholder: "Search the contract", maxLength: 2000, onKeyDown: searchOnEnter }),
      button("Search", search)),
    h("div", { class: "passages" },
      canKeep && radio("The one that is cited", KEEP, chosen === KEEP),
      passages.map((each) => h("div", { key: keyOf(each) },
        radio(quoted(each), each, Boolean(chosen) && keyOf(each) === keyOf(chosen)))),
      query && !found.data && waitingFor(found, "Searching…")),
    faint("For other words, close this, select them in the document's text, and press the key again."));
  return h(Dialog, { title: item.title, verb: "Save", act, close, wide: true },
    canKeep || passage ? [answer, picker] : [picker, answer],
    field("Note", h("input", { name: "note", maxLength: 2000, autocomplete: "off" })));
}

function Value({ item, cell, required, isFirst }) {
  const input = useRef();
  useLayoutEffect(() => void (isFirst && input.current?.select()), []);
  const choices = item.type === "yes/no" ? ["Yes", "No"] : item.choices;
  if (choices.length) {
    return field("The right answer", h("select", { name: "value" }, choices.map((each) => h("option", { defaultSelected: each === cell?.answer }, each))));
  }
  const present = cell?.value && (isDecided(cell) ? cell.answer : cell.value.text);
  return field("The right answer",
    h("input", { ref: input, name: "value", defaultValue: present ?? "", placeholder: SAMPLES[item.type], required, maxLength: 2000, autocomplete: "off" }));
}
