// The selected cell: its evidence, and the reviewer's decision on it.
import { get, session, within } from "./api.js";
import { $, complain, dialog, field, fill, h } from "./dom.js";
import { draw, move, moveToNextOpen, shown, standing, table, tone } from "./grid.js";
import { evidence } from "./quotes.js";
import { openDocument, openName, selectedPassage } from "./viewer.js";

const SAMPLES = { date: "31 March 2027", duration: "30 days", money: "USD 50,000" };
const ACTIONS = [["Accept", "a", accept], ["Correct", "c", correct], ["Not in the contract", "r", reject], ["Missed passage", "m", missed],
  ["Undo", "u", undo]];

function current() {
  const row = table.rows.find((each) => each.document === table.selected?.document);
  const column = table.selected?.column;
  return row ? { row, column, item: table.items[column], cell: row.cells[column] } : {};
}

let drawn = "";

// After the table has changed: the panel and the highlight must show the cell that a key would decide.
export function refreshCell() {
  if (JSON.stringify(current().cell ?? null) !== drawn || !current().row) table.onselect();
}

function drawCell(hint = "") {
  const { row, item, cell } = current();
  drawn = JSON.stringify(cell ?? null);
  if (!row) return fill($("cell"));
  // Pressing a button would otherwise clear what is selected in the document.
  const onmousedown = (event) => event.preventDefault();
  const decision = cell?.decision;
  fill($("cell"),
    h("div", { className: "bar" }, h("b", {}, item.title), h("span", { className: "gap" }),
      ACTIONS.map(([label, key, onclick]) =>
        h("button", { onclick, onmousedown, "data-needs": "reviewer" }, label, h("kbd", {}, key.toUpperCase()))),
      h("button", { onclick: moveToNextOpen, title: "The next cell that needs a decision" }, "Next", h("kbd", {}, "N"))),
    hint && h("p", { className: "warning", role: "status" }, hint),
    h("p", { className: "quiet" }, item.question),
    !cell ? h("p", {}, "This cell has not been worked out. Choose Run review.") : [
      h("p", { className: `headline ${cell.status}` }, shown(cell)),
      cell.flag && h("p", {}, h("span", { className: `tag ${tone(cell)}` }, cell.flag.text)),
      decision && cell.decided.split("\n").map((line) =>
        h("p", {}, h("span", { className: `tag ${decision.stale ? "check" : "decided"}` }, line))),
      cell.reason && h("p", {}, cell.reason),
      evidence(cell),
    ]);
}

table.onselect = () => {
  const { row, cell } = current();
  drawCell();
  if (!row || $("review").hidden) return;
  getSelection().removeAllRanges();
  openDocument(cell?.citations[0]?.document ?? row.document, cell?.citations ?? []);
};

async function record({ row, column, item, cell }, verdict, more = {}) {
  const [playbook, by] = [table.playbook, localStorage.getItem("name") || "reviewer"];
  const seen = cell && { status: cell.status, answer: cell.answer, quotes: cell.citations.map((each) => each.quote) };
  const body = { playbook, document: row.document, item: item.title, verdict, by, seen, over: cell?.decision?.id ?? null, ...more };
  const decided = await get(within("decisions"), { body }).catch((error) => {
    if (error.status === 409) dispatchEvent(new Event("outdated"));
    if (error.newer) throw new Error(`${error.newer.by} has decided this cell meanwhile. Look at it again first.`);
    throw error;
  });
  if (verdict === "undo" && decided.status === "error") return dispatchEvent(new Event("outdated")); // It may not have been run.
  const now = table.playbook === playbook && table.rows.find((each) => each.document === row.document);
  if (now) now.cells[column] = decided;
  table.decisions += 1;
  draw();
  refreshCell();
}

const say = (error) => complain(new Error(`That was not recorded: ${error.message}`));

function accept() {
  const { item, cell } = current();
  return cell && !cell.answer && cell.status !== "not_found" && item.type !== "clause" ? correct() : record(current(), "accept").catch(say);
}

function reject() {
  return record(current(), current().cell?.status === "not_found" ? "accept" : "reject").catch(say);
}

function undo() {
  return current().cell?.decision ? record(current(), "undo").catch(say) : drawCell("This cell has no decision to undo.");
}

function askForPassage() {
  const { row, cell } = current();
  drawCell("Select the passage in the document's text on the right, then choose this again.");
  openDocument(openName() ?? row.document, cell?.citations ?? [], true);
}

function correct() {
  const [target, passage] = [current(), selectedPassage()];
  if (!passage && (target.item.type === "clause" || !target.cell?.citations.length)) return askForPassage();
  return withValue(target, "correct", passage);
}

function missed() {
  const passage = selectedPassage();
  return passage ? withValue(current(), "missed", passage) : askForPassage();
}

function withValue(target, verdict, passage) {
  const [{ item, cell }, passages] = [target, passage ? [passage] : []];
  if (item.type === "clause") return record(target, verdict, { passages }).catch(say);
  const choices = item.type === "yes/no" ? ["Yes", "No"] : item.choices;
  const value = choices.length
    ? h("select", {}, choices.map((each) => h("option", { selected: each === cell?.answer }, each)))
    : h("input", { value: cell?.value ? (standing(cell) ? cell.answer : cell.value.text) : "", placeholder: SAMPLES[item.type] ?? "", required: !passage, maxLength: 2000 });
  const note = h("input", { maxLength: 2000 });
  dialog(item.title, [field("The right answer", value), field("Note", note)], "Save",
    () => record(target, verdict, { value: value.value || null, note: note.value, passages }));
  value.select?.();
}

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, textarea, dialog");
  if ($("review").hidden || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = ACTIONS.find(([, key]) => key === event.key.toLowerCase());
  if (event.key in MOVES && !event.target.closest("#viewer")) move(...MOVES[event.key]);
  else if (event.key.toLowerCase() === "n") moveToNextOpen();
  else if (action && !event.repeat && current().row && session.me.role !== "reader") action[2]();
  else return;
  event.preventDefault();
});
