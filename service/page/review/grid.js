// The review's grid, and moving about in it.
import { change, NO_DOCUMENT } from "../core/address.js";
import { selected } from "../core/selection.js";
import { state } from "../core/state.js";
import { folderOf, lastPart } from "../core/words.js";
import { button, quietButton } from "../parts/basics.js";
import { STATUSES } from "../room/details.js";
import { useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { countOf, isDecided, passes, shown, sorted, tone, valueOf } from "./cells.js";

const ROWS_AT_ONCE = 100;

// Focus must not go with the panel.
export function closeCell() {
  document.querySelector("#grid table")?.focus({ preventScroll: true });
  select();
}

export function select(row, item, options) {
  getSelection().removeAllRanges(); // What was selected for one cell must not become another's passage.
  change({ ...NO_DOCUMENT, row: row?.document, item: item?.title }, options);
}

// The rows and items that pass the filter, in their order. The open cell stays when a decision takes it out.
export function useView(table) {
  const { row: openRow, item: openItem, show: filter = "all", column, is: value, sort = "name", of: sortItem, down: isDown } = state.address;
  const sorting = { by: sort, item: sortItem, direction: isDown ? -1 : 1 };
  const setSorting = ({ by, item, direction }) => change({ sort: by, of: item, down: direction < 0 && "yes" }, { replace: true });
  const allItems = table.playbook?.items ?? [];
  const chosen = selected();
  const isChosen = (row) => !chosen.size || row.document === openRow || [row.document, ...row.amendments].some((name) => chosen.has(name));
  const inOrder = useMemo(() => sorted(table.rows, sorting), [table.rows, sort, sortItem, isDown]).filter(isChosen);
  const hasValue = (row) => !value || valueOf(row.cells.get(column)) === value;
  const matches = (row, item) => passes(row.cells.get(item.title), filter);
  const rows = inOrder.filter((row) => row.document === openRow || (hasValue(row) && allItems.some((item) => matches(row, item))));
  const items = allItems.filter((item) => item.title === openItem || rows.some((row) => matches(row, item)));
  const [down, across] = [rows.findIndex((row) => row.document === openRow), items.findIndex((item) => item.title === openItem)];
  const isOpen = down >= 0 && across >= 0;

  function move(rowsDown, itemsAcross) {
    const [row, item] = isOpen ? [rows[down + rowsDown], items[across + itemsAcross]] : [rows[0], items[0]];
    if (row && item) select(row, item, { replace: isOpen });
  }

  // To the next undecided cell that is flagged or unsettled, in reading order. Says whether there is one.
  function moveToNext() {
    const [from, total] = [isOpen ? down * items.length + across : -1, rows.length * items.length];
    for (let step = 1; step <= total; step += 1) {
      const index = (from + step) % total;
      const [row, item] = [rows[Math.floor(index / items.length)], items[index % items.length]];
      const cell = row.cells.get(item.title);
      if (cell && matches(row, item) && !isDecided(cell) && tone(cell)) {
        select(row, item, { replace: isOpen });
        return true;
      }
    }
    return false;
  }

  const open = isOpen ? { document: openRow, row: rows[down], item: items[across], cell: rows[down].cells.get(openItem) } : null;
  return { inOrder, rows, items, filter, open, sorting, setSorting, move, moveToNext };
}

// `unsaved` are the cells whose last decision failed.
export function Grid({ view, unsaved }) {
  const { rows, items, filter, open, sorting, setSorting } = view;
  const grid = useRef();
  useLayoutEffect(() => {
    grid.current.querySelector("#open-cell")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [open?.document, open?.item.title]);
  const { column } = state.address;
  useLayoutEffect(() => {
    grid.current.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [column, items.some((item) => item.title === column)]);
  const [asked, setAsked] = useState(ROWS_AT_ONCE);
  const most = Math.max(asked, rows.indexOf(open?.row) + 20);

  function heading(label, by, item) {
    const isSorted = sorting.by === by && sorting.item === item?.title;
    const first = by === "flags" ? -1 : 1;
    const sort = () => setSorting({ by, item: item?.title, direction: isSorted ? -sorting.direction : first });
    const order = isSorted ? { 1: "ascending", "-1": "descending" }[sorting.direction] : null;
    return h("th", { scope: "col", class: item && item.title === column ? "chosen" : null, title: item?.question, "aria-sort": order }, button(label, sort, { tabIndex: item && item !== open?.item ? -1 : 0 }));
  }
  const table = h("table", { ref: grid, role: "grid", tabIndex: 0, "aria-label": "Review. Move with the arrow keys.", "aria-activedescendant": open && "open-cell" },
    h("thead", {}, h("tr", {}, heading("Document", "name"), heading("Flags", "flags"), items.map((item) => heading(item.title, "item", item)))),
    h("tbody", {}, rows.slice(0, most).map((row) =>
      h(Row, { key: row.document, row, items, filter, unsaved, openItem: open?.row === row ? open.item.title : null }))));
  return [table, rows.length > most && quietButton(`Show more of the other ${(rows.length - most).toLocaleString("en")}`, () => setAsked(2 * most))];
}

// A table may have tens of thousands of cells, so a row is drawn again only when it has changed.
function Row({ row, items, filter, unsaved, openItem }) {
  return useMemo(() => h("tr", {},
    h("th", { scope: "row", title: [row.document, row.title, ...row.parties, row.date].filter(Boolean).join(" · ") },
      lastPart(row.document),
      h("small", { class: "quiet" }, folderOf(row.document)),
      row.set_aside && h("small", {}, h("span", { class: "tag check" }, STATUSES[row.status])),
      row.amendments.map((name) => h("small", { class: "quiet", title: name }, `+ ${lastPart(name)}`)),
      row.warnings.map((text) => h("small", { class: "check", title: text }, text))),
    flags(row, items),
    items.map((item) => {
      const cell = row.cells.get(item.title);
      const isOpen = item.title === openItem;
      const hasFailed = unsaved.some((each) => each.document === row.document && each.item.title === item.title);
      const look = cell ? `${cell.status} ${passes(cell, filter) ? tone(cell) : "other"}` : "waiting";
      // The first click of two may have scrolled a neighbour under the pointer.
      const onClick = (event) => event.detail < 2 && select(row, item);
      return h("td", { id: isOpen ? "open-cell" : null, class: look, "aria-selected": isOpen, "data-item": item.title, onClick },
        h("span", {}, cell ? label(cell) : "Not run"),
        cell?.unconfirmed && h("small", { class: "quiet" }, "Unconfirmed"),
        hasFailed && h("small", { class: "failed" }, "Decision not saved"));
    })), [row, JSON.stringify(items.map((item) => item.title)), filter, unsaved, openItem]);
}

// A row with cells that are unsettled or not run must never look clean.
function flags(row, items) {
  const open = countOf(row, "check") + row.warnings.length + items.filter((item) => !row.cells.has(item.title)).length;
  return h("th", { scope: "row", class: "flags" }, String(countOf(row, "breach")), open > 0 && h("small", { class: "quiet" }, `${open} open`));
}

function label(cell) {
  return [cell.flag?.level === "breach" && "⚑ ", isDecided(cell) && "✓ ", cell.answer ? cell.line : shown(cell)];
}
