// Adding a column to a review, and keeping only the rows that have some value in one.
import { change } from "../core/address.js";
import { get, named } from "../core/api.js";
import { attempt } from "../core/notices.js";
import { state } from "../core/state.js";
import { select } from "../parts/basics.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { valuesOf } from "./cells.js";
import { reviewOrder, startJobs } from "./jobs.js";

// Each of `columns` is a { question, title, type }. They are worked out at once, for the selected documents or all.
export async function addColumns(playbook, columns) {
  const items = [];
  for (const body of columns) items.push((await get(`${named("playbooks", playbook)}/items`, { body })).title);
  await startJobs([{ ...reviewOrder(playbook), items }]);
  return items;
}

export function NewColumn({ playbook }) {
  const [question, setQuestion] = useState("");
  function submit(event) {
    event.preventDefault();
    attempt("The column was not added", async () => {
      const [item] = await addColumns(playbook, [{ question }]);
      setQuestion("");
      change({ column: item, is: null, show: null, row: null, item: null }, { replace: true });
    });
  }
  return h("form", { class: "question gap", onSubmit: submit },
    h("input", { "aria-label": "Question for a new column", placeholder: "Type a question to add a column", value: question,
      required: true, maxLength: 2000, autocomplete: "off", onInput: (event) => setQuestion(event.target.value) }),
    h("button", {}, "Add"));
}

// Choosing a column also brings it into view.
export function ColumnFilter({ items, rows }) {
  const { column = "", is = "" } = state.address;
  const set = (parts) => change({ row: null, item: null, is: null, ...parts }, { replace: true });
  const values = valuesOf(rows, column, is).map(([value, number]) => [value, `${value.length > 60 ? `${value.slice(0, 60)}…` : value} (${number})`]);
  return [
    select([["", "Filter by column"], ...items.map(({ title }) => [title, title])], column, (title) => set({ column: title }), { "aria-label": "Filter by column", id: "column" }),
    column && select([["", "Any value"], ...values], is, (value) => set({ is: value }), { "aria-label": "Its value", id: "value" }),
  ];
}
