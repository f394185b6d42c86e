// What a cell says, and how cells are filtered and sorted.
import { sortedByValue } from "../core/sorting.js";
import { oneLine, STATUS } from "../core/words.js";

export const FILTERS = [
  ["all", "All cells"], ["breach", "Breaks a rule"], ["check", "Needs a look"],
  ["answered", "Answered"], ["not_found", "Not found"], ["undecided", "Not yet decided"],
];

export const isDecided = (cell) => Boolean(cell?.decision) && !cell.decision.stale;
export const shown = (cell) => cell.value?.text ?? cell.answer ?? (cell.scanned && cell.status === "not_found" ? cell.line : STATUS[cell.status]);

export function tone(cell) {
  if (cell.flag) return cell.flag.level;
  if (!["answered", "not_found"].includes(cell.status) || cell.decision?.stale || cell.unconfirmed) return "check";
  return cell.decision ? "decided" : "";
}

export function passes(cell, filter) {
  if (filter === "all" || !cell) return ["all", "check", "undecided"].includes(filter);
  return filter === "undecided" ? !isDecided(cell) : tone(cell) === filter || cell.status === filter;
}

export const countOf = (row, wanted) => [...row.cells.values()].filter((cell) => tone(cell) === wanted).length;

// The value that a filter goes by.
export function valueOf(cell) {
  if (!cell) return "Not run";
  return oneLine(shown(cell));
}

// Pairs of a value and how many rows have it, the commonest first. The `chosen` one stays when no row has it any more.
export function valuesOf(rows, item, chosen) {
  const groups = Map.groupBy(rows, (row) => valueOf(row.cells.get(item)));
  if (chosen && !groups.has(chosen)) groups.set(chosen, []);
  return [...groups].map(([value, having]) => [value, having.length]).sort((a, b) => b[1] - a[1]);
}

function sortKey(row, { by, item }) {
  if (by === "name") return { text: row.document };
  if (by === "flags") return { amount: countOf(row, "breach") };
  const cell = row.cells.get(item);
  return cell?.answer ? { ...cell.value, text: shown(cell) } : { isBlank: true, text: cell?.status ?? "~" };
}

export const sorted = (rows, sorting) => sortedByValue(rows, (row) => sortKey(row, sorting), sorting.direction);
