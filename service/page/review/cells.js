// What a cell says, and how cells are filtered and sorted.
import { STATUS } from "../core/words.js";

export const FILTERS = [
  ["all", "All cells"], ["breach", "Breaks a rule"], ["check", "Needs a look"],
  ["answered", "Answered"], ["not_found", "Not found"], ["undecided", "Not yet decided"],
];
const DAYS = { hour: 1 / 24, day: 1, "business day": 1.4, week: 7, month: 30.4, year: 365 };

export const isDecided = (cell) => Boolean(cell?.decision) && !cell.decision.stale;
export const shown = (cell) => cell.value?.text ?? cell.answer ?? STATUS[cell.status];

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

// Cells without an answer come last, whichever way the others run.
function sortKey(row, { by, item }) {
  if (by === "name") return [0, 0, row.document];
  if (by === "flags") return [0, countOf(row, "breach"), ""];
  const cell = row.cells.get(item);
  if (!cell?.answer) return [1, 0, cell?.status ?? "~"];
  const { amount, unit } = cell.value ?? {};
  return [0, amount ? amount * (DAYS[unit] ?? 1) : 0, shown(cell)];
}

export function sorted(rows, sorting) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => [sortKey(row, sorting), row]);
  keyed.sort(([a], [b]) => a[0] - b[0] || sorting.direction * (a[1] - b[1] || compare(a[2], b[2])));
  return keyed.map(([, row]) => row);
}
