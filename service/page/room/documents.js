// The matter's documents: their list, and what can be done with those that are selected.
import { change, go, NO_DOCUMENT } from "../core/address.js";
import { named, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { useLoaded } from "../core/loading.js";
import { clearSelection, selected, setSelected } from "../core/selection.js";
import { may, state, update } from "../core/state.js";
import { count, lastPart, sentence, some } from "../core/words.js";
import { button, faint, quietButton, select, warnings } from "../parts/basics.js";
import { confirmRemoval, dialog } from "../parts/dialog.js";
import { useMemo, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { correctDetails, STATUSES } from "./details.js";
import { linesOf, ORDERS, treeOf } from "./tree.js";
import { DropZone, Uploads } from "./uploads.js";

const LINES_AT_ONCE = 150;
const FEW = 20; // With no more documents than these, every folder starts open.
const isSetAside = ({ status }) => ["draft", "superseded"].includes(status);
const arrange = (changes) => update({ room: { ...state.room, ...changes } });

export function Documents() {
  const { documents, changes } = state.live;
  const { filter = "", order = "name", toggled = {} } = state.room;
  const [most, setMost] = useState(LINES_AT_ONCE);
  const { data: contracts, error } = useLoaded(within("contracts"), changes.documents);
  const tree = useMemo(() => treeOf(documents, contracts ?? [], filter, order), [documents, contracts, filter, order]);
  const isAlone = (parent) => parent.folders.length === 1 && !parent.entries.length;
  const isOpen = (folder, parent) => toggled[folder.path] ?? (Boolean(filter) || documents.length <= FEW || isAlone(parent));
  const isGrouping = !contracts && !error; // Until then a contract would be selected without its later papers.
  const lines = [...linesOf(tree, isOpen)];
  return h("aside", { id: "room", "aria-label": "Documents" },
    h("h2", {}, "Documents"),
    may("reviewer") && h(DropZone),
    h(Uploads),
    documents.length > 1 && h("div", { class: "tools" },
      h("div", { class: "question" },
        h("input", { type: "search", "aria-label": "Filter the documents", placeholder: "Filter", value: filter,
          onInput: (event) => arrange({ filter: event.target.value, toggled: {} }) }),
        select(ORDERS, order, (chosen) => arrange({ order: chosen }), { "aria-label": "Order of the documents" })),
      h("fieldset", { disabled: isGrouping }, selectionBar(tree, filter))),
    h("fieldset", { disabled: isGrouping },
      h("ul", { id: "documents" }, lines.slice(0, most).map((line) => (line.folder ? folderLine(line) : documentLine(line))))),
    filter && !lines.length && faint("No document matches."),
    lines.length > most && quietButton(`Show more of the other ${(lines.length - most).toLocaleString("en")}`, () => setMost(2 * most)));
}

// It is ticked by the first of `names` alone if that is the `owner` of the others.
function tickBox(label, names, owner) {
  const chosen = selected();
  const checked = owner ? chosen.has(owner) : names.length > 0 && names.every((name) => chosen.has(name));
  const indeterminate = !checked && names.some((name) => chosen.has(name));
  return h("input", { type: "checkbox", checked, indeterminate, "aria-label": label, onChange: () => setSelected(names, !checked) });
}

function selectionBar(tree, filter) {
  const { size } = selected();
  const shown = new Set(tree.names);
  const hidden = [...selected()].filter((name) => !shown.has(name)).length;
  const all = filter ? `${shown.size.toLocaleString("en")} of ${count(state.live.documents.length, "document")}` : count(shown.size, "document");
  return [
    h("label", { class: "option" }, tickBox(filter ? "Select all that match" : "Select all", tree.names), h("span", { class: "quiet" }, all)),
    size > 0 && h("div", { id: "selection", class: "actions" },
      h("b", { role: "status" }, `${size.toLocaleString("en")} selected`, hidden > 0 && `, ${hidden} not shown`),
      quietButton("Review", () => go({ screen: "review" }), { "aria-label": "Review the selected" }),
      may("admin") && quietButton("Delete", () => remove([...selected()]), { "aria-label": "Delete the selected" }),
      quietButton("Clear", clearSelection, { "aria-label": "Clear the selection" })),
  ];
}

function folderLine({ folder: { path, names }, open, depth }) {
  const toggle = () => arrange({ toggled: { ...state.room.toggled, [path]: !open } });
  return h("li", { key: path, class: "folder", style: { "--depth": depth } },
    tickBox(`Select the folder ${path.slice(0, -1)}`, names),
    button(lastPart(path), toggle, { class: "name", "aria-expanded": open, title: path }),
    h("small", { class: "quiet" }, new Set(names).size));
}

function documentLine({ record, papers, depth, contract }) {
  const { name, title, date, pages, status } = record;
  const notes = record.notes.slice(0, isSetAside(record) ? -1 : undefined); // The last note would repeat the status.
  const about = [title, date, pages && count(pages, "page")].filter(Boolean).join(" · ");
  const isViewed = name === state.address.document;
  return h("li", { key: `${depth} ${name}`, class: contract ? "later" : "", style: { "--depth": depth } },
    tickBox(`Select ${name}`, [record, ...papers].map((each) => each.name), name),
    h("div", {},
      h("div", { class: "first" },
        button(lastPart(name), () => change({ ...NO_DOCUMENT, document: name }), { class: "name", title: name, "aria-current": isViewed }),
        may("reviewer") && quietButton("✎", () => correctDetails(record, contract), { "aria-label": `Correct the details of ${name}`, title: "Correct its details" }),
        may("admin") && quietButton("×", () => remove([name]), { "aria-label": `Delete ${name}`, title: "Delete" })),
      h("small", { class: "quiet", title: [about, ...record.parties].join("\n") },
        status && h("span", { class: isSetAside(record) ? "tag check" : "tag decided" }, STATUSES[status]), " ", about),
      notes.length > 0 && h("details", {}, h("summary", { class: "check" }, sentence(notes[0])), notes.slice(1).map((note) => h("small", { class: "check" }, sentence(note))))));
}

async function remove(names) {
  const [title, warning] = names.length > 1
    ? [`Delete ${count(names.length, "document")}?`, `They are ${some(names, 12)}. Their results, and the answers that quote them, go too.`]
    : [`Delete ${names[0]}?`, "Its results, and the answers that quote it, go too."];
  const removed = await confirmRemoval(title, warning, names.map((name) => named("documents", name)));
  if (!removed.length) return;
  if (removed.some(({ name }) => name === state.address.document)) change(NO_DOCUMENT, { replace: true });
  await refresh();
  if (state.live) setSelected([], false); // Their names leave the address.
  const cautions = removed.flatMap((each) => each.warnings);
  if (cautions.length) await dialog("Deleted", warnings([...new Set(cautions)]));
}
