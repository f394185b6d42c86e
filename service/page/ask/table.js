// An answer across contracts: a row for each, and a column for each thing that was read from it.
import { go, showPassage, spanOf } from "../core/address.js";
import { sortedByValue } from "../core/sorting.js";
import { may, state } from "../core/state.js";
import { count, lastPart, oneLine, pincite } from "../core/words.js";
import { button, faint, field, gap, quietButton, select } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { exportButton } from "../reports/common.js";
import { addColumns } from "../review/columns.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";

const ROWS_AT_ONCE = 200;
const COUNTS = { true: "Yes", null: "Not settled", false: "No" };

// `values` are the typed values of the cells, row by row. `url` is the stored answer's, if it has one.
export function AnswerTable({ table, columns, values, url }) {
  const [{ by, direction }, setSorting] = useState({ by: "counts", direction: 1 });
  const [most, setMost] = useState(ROWS_AT_ONCE);
  function valueOf(row) {
    if (by === "name") return { text: row.document };
    if (by === "counts") return { amount: Object.keys(COUNTS).indexOf(String(row.counts)) };
    const { text, citations } = row.fields[by];
    return { text, ...row.values?.[by], isBlank: !citations.length };
  }
  const rows = sortedByValue(table.map((row, index) => ({ ...row, values: values?.[index] })), valueOf, direction);
  function heading(label, key) {
    const order = by === key ? { 1: "ascending", "-1": "descending" }[direction] : null;
    return h("th", { scope: "col", "aria-sort": order, title: columns[key]?.question },
      button(label, () => setSorting({ by: key, direction: by === key ? -direction : 1 })));
  }
  return h("section", { id: "across", "aria-label": "The contracts" },
    h("div", { class: "actions" },
      h("h3", {}, count(table.length, "contract")), gap(),
      url && [exportButton("Excel", `${url}/export?format=xlsx`), exportButton("CSV", `${url}/export?format=csv`)],
      may("reviewer") && columns.length > 0 && button("Keep as a column", () => keep(columns))),
    h("div", { class: "scrolling", tabIndex: 0 },
      h("table", { class: "plain" },
        h("thead", {}, h("tr", {}, heading("Contract", "name"), table[0].fields.map(({ name }, index) => heading(name, index)), heading("Counts", "counts"))),
        h("tbody", {}, rows.slice(0, most).map(line))),
      rows.length > most && quietButton(`Show more of the other ${rows.length - most}`, () => setMost(2 * most))));
}

function line({ document, fields, counts, reason }) {
  return h("tr", { key: document, class: counts === false ? "quiet" : "" },
    h("th", { scope: "row", title: document }, lastPart(document)),
    fields.map((each) => h("td", {}, cell(each))),
    h("td", { class: counts === null ? "check" : "" }, COUNTS[counts], reason && h("small", {}, reason)));
}

function cell({ text, citations }) {
  const cited = citations.find((each) => !each.superseded) ?? citations[0];
  if (!cited) return text;
  const isShown = state.address.document === cited.document && state.address.at === spanOf(cited);
  return button([text, h("small", {}, pincite(cited))], () => showPassage(cited), { class: "pincite", title: oneLine(cited.quote), "aria-current": isShown });
}

async function keep(columns) {
  const playbooks = state.live.playbooks.map(({ name, title }) => [name, title]);
  const title = (column, index) => field(column.question, h("input", { name: index, defaultValue: column.name, required: true, maxLength: 200 }));
  const form = [
    field("In the review of", select(playbooks, undefined, () => {}, { name: "playbook" })),
    h("fieldset", {}, h("legend", {}, columns.length > 1 ? "The titles of the new columns" : "The title of the new column"), columns.map(title)),
    faint("It is worked out for the selected documents, or else for all. You can then accept or correct each cell."),
  ];
  const place = await dialog("Keep as a column", form, "Keep", async ({ playbook, ...titles }) => {
    const [column] = await addColumns(playbook, columns.map(({ question, type }, index) => ({ question, type, title: titles[index] })));
    return { playbook, column };
  });
  if (place) go({ screen: "review", ...place });
}
