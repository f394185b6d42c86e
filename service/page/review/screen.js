import { change, go } from "../core/address.js";
import { download, withQuery } from "../core/api.js";
import { attempt, inform } from "../core/notices.js";
import { clearSelection, selected } from "../core/selection.js";
import { may, state } from "../core/state.js";
import { count, sentence } from "../core/words.js";
import { saveMarkup } from "../drafts/markup.js";
import { button, empty, gap, noDocuments, quietButton, select, waitingFor } from "../parts/basics.js";
import { ourNames, OurSide } from "../parts/party.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { withViewer } from "../viewer/viewer.js";
import { FILTERS } from "./cells.js";
import { ColumnFilter, NewColumn } from "./columns.js";
import { useDecisions } from "./decisions.js";
import { closeCell, Grid, useView } from "./grid.js";
import { jobStatus, redoReview, runReview, teach, teachingReport, undoTeaching } from "./jobs.js";
import { ACTIONS, Panel } from "./panel.js";
import { useTable } from "./table.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const FORMATS = [["xlsx", "Excel"], ["docx", "Red-flag report"], ["csv", "CSV"], ["jsonl", "JSON lines"], ["pdf", "Highlighted PDF"], ["markup", "Mark-up to send"]];

export function Review() {
  const name = state.address.playbook ?? "commercial";
  return h(Workbench, { key: name, name });
}

function Workbench({ name }) {
  const table = useTable(name, ourNames());
  const view = useView(table);
  const decisions = useDecisions(table);
  const { open } = view;
  const next = () => view.moveToNext() || inform("next", "No undecided cell is flagged or unsettled.");

  useLayoutEffect(() => {
    function onKey(event) {
      if (state.dialog || event.target.closest("input, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
      const [, , action] = ACTIONS.find(([key]) => key === event.key.toLowerCase()) ?? [];
      // A list that was just used still has the focus, and would take a letter as a choice.
      if (event.key in MOVES && !event.shiftKey && !event.target.closest("#viewer, select")) view.move(...MOVES[event.key]);
      else if (event.key.toLowerCase() === "n") next();
      else if (event.key === "Escape" && open && !event.repeat) closeCell();
      else if (action && open && !event.repeat && may("reviewer")) decisions[action](open);
      else return;
      event.preventDefault();
      if (event.target.closest("select")) document.querySelector("#grid table")?.focus({ preventScroll: true });
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  const { citations = [], nearest = [], terms = [] } = open?.cell ?? {};
  const viewed = state.address.document ?? citations[0]?.document ?? open?.document;
  // The open cell has its place beside the grid, so that nothing ever opens under the pointer.
  return withViewer(
    h("section", { id: "review", "aria-label": "Review" },
      h(Toolbar, { table, filter: view.filter, viewed }),
      table.rows.length > 0 && h("div", { class: "bar" },
        h(ColumnFilter, { items: table.playbook.items, rows: view.inOrder }),
        may("reviewer") && h(NewColumn, { playbook: name })),
      selected().size > 0 && h("div", { class: "status" },
        `Only the ${count(selected().size, "selected document")}.`, quietButton("Show all", clearSelection)),
      h("div", { class: "status" },
        h("div", { id: "job", role: "status" }, jobStatus(name) ?? standing(table, view.inOrder)),
        may("reviewer") && [
          quietButton("Edit", () => go({ screen: "playbooks", playbook: name }), { title: "Edit this playbook" }),
          quietButton("Redo", () => redoReview(name), { title: "Read every cell again" }),
          quietButton("Teach", () => teach(name), { title: "Teach the playbook from the decisions made" }),
        ]),
      h("div", { id: "grid" }, gridOrWhyNot(table, view, decisions))),
    { name: viewed, marks: citations, others: [...nearest, ...terms.flatMap((term) => term.citations)] },
    open && h(Panel, { key: `${open.document} ${open.item.title}`, table, target: open, decisions, next }));
}

function gridOrWhyNot(table, view, { unsaved }) {
  if (!table.playbook || table.error?.status === 404) return waitingFor({ error: table.error, retry: () => table.sync() }, "Loading the table…");
  if (!table.rows.length) return noDocuments();
  return view.rows.length ? h(Grid, { view, unsaved }) : empty("No cell matches. Change the filters above to see the rest.");
}

function standing(table, rows) {
  const { playbook, isWhole, error } = table;
  if (error && playbook) return [h("span", { class: "failed" }, `The table may be out of date: ${sentence(error.message)}`), button("Try again", () => table.sync())];
  if (!isWhole) return "Loading…";
  const waiting = rows.reduce((sum, row) => sum + playbook.items.length - row.cells.size, 0);
  const unconfirmed = rows.flatMap((row) => [...row.cells.values()]).filter((cell) => cell.unconfirmed).length;
  let hint = "Choose a cell to see its evidence.";
  const advice = may("reviewer") ? "choose Run review" : "a reviewer can run the review";
  if (waiting) hint = `${count(waiting, "cell")} not worked out yet: ${advice}.`;
  else if (unconfirmed) hint = `${count(unconfirmed, "cell")} unconfirmed: ${advice}.`;
  const teaching = state.live.jobs.find((job) => job.playbook === playbook.name && job.teaching?.documents === playbook.taught_on)?.teaching;
  const taught = `Taught on ${count(playbook.taught_on, "document")}.`;
  return [
    h("span", {}, hint),
    playbook.taught_on > 0 && (teaching ? quietButton(taught, () => teachingReport(teaching)) : h("span", {}, taught)),
    playbook.can_undo_teaching && may("reviewer") && quietButton("Undo teaching", () => undoTeaching(playbook.name)),
    playbook.warnings.map((text) => h("span", { class: "warning" }, text)),
  ];
}

function Toolbar({ table, filter, viewed }) {
  const { name, party } = table;
  const [format, setFormat] = useState("xlsx");
  const save = () => attempt("The review was not exported", () => {
    if (format === "markup") return saveMarkup(table.url, viewed, party);
    if (format !== "pdf") return download(withQuery(`${table.url}/export`, { format, party }), `review-${name}.${format}`);
    if (!viewed) throw new Error("choose a cell of the PDF that you want highlighted");
    return download(withQuery(`${table.url}/highlights/${encodeURIComponent(viewed)}`, { party }), `${viewed.replace(/\.\w+$/, "")}.highlighted.pdf`);
  });
  const playbooks = state.live.playbooks.map((each) => [each.name, each.title]);
  return h("div", { class: "bar" },
    select(playbooks, name, (playbook) => go({ playbook, party: state.address.party }), { "aria-label": "Playbook", id: "playbook" }),
    may("reviewer") && button("Run review", () => runReview(name), { class: "primary" }),
    select(FILTERS, filter, (show) => change({ show: show === "all" ? null : show, row: null, item: null }), { "aria-label": "Show", id: "filter" }),
    h(OurSide),
    gap(),
    select(FORMATS, format, setFormat, { "aria-label": "Export format", id: "format" }),
    button(selected().size || state.address.is ? "Export all" : "Export", save));
}
