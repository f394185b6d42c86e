// The dialog for a corrected value or field, or a missed passage. All of it can be done by keyboard.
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
const HINTS = {
  who: "A party, or Both parties", length: "2 years", from: "Effective Date", start: "1 April 2025", "extended by": "1 year",
  automatic: "Yes or No", times: "A number, or unlimited",
};
const KEEP = "keep";
const keyOf = (passage) => `${passage.document} ${spanOf(passage)}`;
const presentValue = (cell) => (cell?.value && (isDecided(cell) ? cell.answer : cell.value.text)) || "";

// `passage` is one that the reviewer has already pointed at.
export function Correction({ target: { row, item, cell }, verdict, passage, save, close }) {
  const names = cell?.field_names ?? Object.keys(item.fields);
  const termOf = (name) => cell?.terms.find((term) => term.name === name)?.text ?? "";
  const canKeep = verdict === "correct" && (item.type !== "clause" || names.length > 0) && cell?.citations.length > 0;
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
  function act({ value, note, ...typed }) {
    if (!chosen) throw new Error("choose the passage that says so");
    const changed = names.map((name, index) => [name, typed[`field-${index}`].trim()]).filter(([name, text]) => text !== termOf(name));
    // An answer that was left alone must not pin a date that the fields count anew.
    const isLeft = changed.length > 0 && value === presentValue(cell);
    return save({ verdict, value: (!isLeft && value) || null, fields: Object.fromEntries(changed), note, passages: chosen === KEEP ? [] : [chosen] });
  }
  const radio = (label, value, checked) => option(label, { type: "radio", name: "passage", checked, onChange: () => setChosen(value) });
  const answer = item.type !== "clause" && h(Value, { key: "value", item, cell, required: chosen === KEEP && !names.length, isFirst: canKeep || Boolean(passage) });
  const terms = names.length > 0 && h("fieldset", { key: "terms" }, h("legend", {}, "Its terms"),
    h("div", { class: "sides" }, names.map((name, index) => field(name[0].toUpperCase() + name.slice(1),
      h("input", { name: `field-${index}`, defaultValue: termOf(name), placeholder: HINTS[name], maxLength: 2000, autocomplete: "off" })))));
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
    canKeep || passage ? [answer, terms, picker] : [picker, answer, terms],
    field("Note", h("input", { name: "note", maxLength: 2000, autocomplete: "off" })));
}

function Value({ item, cell, required, isFirst }) {
  const input = useRef();
  useLayoutEffect(() => void (isFirst && input.current?.select()), []);
  const choices = item.type === "yes/no" ? ["Yes", "No"] : item.choices;
  if (choices.length) {
    return field("The right answer", h("select", { name: "value" }, choices.map((each) => h("option", { defaultSelected: each === cell?.answer }, each))));
  }
  return field("The right answer",
    h("input", { ref: input, name: "value", defaultValue: presentValue(cell), placeholder: SAMPLES[item.type], required, maxLength: 2000, autocomplete: "off" }));
}
