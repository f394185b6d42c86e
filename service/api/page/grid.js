// The review table: drawing, sorting, filtering and moving about in it.
import { $, empty, fill, h } from "./dom.js";
import { STATUS } from "./quotes.js";

export const table = { playbook: "", items: [], rows: [], selected: null, decisions: 0, onselect: () => {} };
let sorting = { column: "name", direction: 1 };
let visible = { rows: [], columns: [] };

export const standing = (cell) => cell?.decision && !cell.decision.stale;
export const shown = (cell) => cell.value?.text ?? cell.answer ?? STATUS[cell.status];

export function tone(cell) {
  if (cell.flag) return cell.flag.level;
  if (!["answered", "not_found"].includes(cell.status) || cell.decision?.stale) return "check";
  return cell.decision ? "decided" : "";
}

function passes(cell) {
  const filter = $("filter").value;
  if (filter === "all" || !cell) return ["all", "check", "undecided"].includes(filter);
  return filter === "undecided" ? !standing(cell) : tone(cell) === filter || cell.status === filter;
}

const flags = (row) => row.cells.filter((cell) => cell?.flag?.level === "breach").length;
const DAYS = { hour: 1 / 24, day: 1, "business day": 1.4, week: 7, month: 30.4, year: 365 };

function sortKey(row) {
  if (sorting.column === "name") return [0, 0, row.document];
  if (sorting.column === "flags") return [0, flags(row), ""];
  const cell = row.cells[sorting.column];
  if (!cell?.answer) return [1, 0, cell?.status ?? "~"];
  const { amount, unit } = cell.value ?? {};
  return [0, amount ? amount * (DAYS[unit] ?? 1) : 0, shown(cell)];
}

function compare(one, other) {
  const [a, b] = [sortKey(one), sortKey(other)];
  return a[0] - b[0] || sorting.direction * (a[1] - b[1] || a[2].localeCompare(b[2], "en", { numeric: true }));
}

function heading(column, label, title = "") {
  const onclick = () => {
    sorting = { column, direction: sorting.column === column ? -sorting.direction : column === "flags" ? -1 : 1 };
    draw();
  };
  const order = sorting.column !== column ? "none" : sorting.direction > 0 ? "ascending" : "descending";
  return h("th", { scope: "col", title, "aria-sort": order }, h("button", { onclick }, label));
}

function place(row, column) {
  const cell = row.cells[column];
  const current = table.selected?.document === row.document && table.selected.column === column;
  const className = cell ? `${cell.status} ${passes(cell) ? tone(cell) : "other"}` : "waiting";
  const sign = `${cell?.flag?.level === "breach" ? "⚑ " : ""}${standing(cell) ? "✓ " : ""}`;
  const onclick = () => select(row.document, column);
  return h("td", { className, onclick, "aria-selected": current, "data-item": table.items[column].title },
    h("span", {}, cell ? sign + shown(cell) : "Not run"));
}

export function draw() {
  // The selected cell stays in view after a decision takes it out of the filter.
  const rows = table.rows.filter((row) => row.document === table.selected?.document || row.cells.some(passes)).sort(compare);
  const columns = [...table.items.keys()]
    .filter((column) => column === table.selected?.column || rows.some((row) => passes(row.cells[column])));
  visible = { rows, columns };
  if (!rows.length) {
    return fill($("grid"), empty(table.rows.length ? "No cell matches. Choose “All cells” to see the rest."
      : "There is nothing to review yet. Add documents under Ask, then run a review."));
  }
  const focused = $("grid").contains(document.activeElement);
  fill($("grid"), h("table", { role: "grid", tabIndex: 0, "aria-label": "Review. Move with the arrow keys." },
    h("thead", {}, h("tr", {}, heading("name", "Document"), heading("flags", "Flags"),
      columns.map((column) => heading(column, table.items[column].title, table.items[column].question)))),
    h("tbody", {}, rows.map((row) => h("tr", {},
      h("th", { scope: "row" }, row.document, row.amendments.map((name) => h("div", { className: "quiet" }, `+ ${name}`))),
      h("th", {}, `${flags(row)}${row.cells.every(Boolean) ? "" : " so far"}`),
      columns.map((column) => place(row, column)))))));
  if (focused) $("grid").firstChild.focus({ preventScroll: true });
}

function position() {
  const row = visible.rows.findIndex((each) => each.document === table.selected?.document);
  return [row, visible.columns.indexOf(table.selected?.column)];
}

function select(name, column) {
  table.selected = { document: name, column };
  const [down, across] = position();
  $("grid").querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  const element = $("grid").querySelector("tbody").rows[down].cells[across + 2];
  element.setAttribute("aria-selected", true);
  table.onselect();
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function move(down, across) {
  const [row, column] = position();
  const [target, at] = row < 0 || column < 0 ? [visible.rows[0], 0] : [visible.rows[row + down], column + across];
  if (target && at in visible.columns) select(target.document, visible.columns[at]);
}

// The next undecided cell that is flagged or unsettled, in reading order.
export function moveToNextOpen() {
  const [[row, column], width] = [position(), visible.columns.length];
  const [from, total] = [row < 0 || column < 0 ? -1 : row * width + column, visible.rows.length * width];
  for (let step = 1; step <= total; step += 1) {
    const index = (from + step) % total;
    const [target, at] = [visible.rows[Math.floor(index / width)], visible.columns[index % width]];
    const cell = target.cells[at];
    if (cell && passes(cell) && !standing(cell) && tone(cell)) return select(target.document, at);
  }
}

$("filter").onchange = () => {
  table.selected = null;
  table.onselect();
  draw();
  $("grid").firstChild.focus();
};
