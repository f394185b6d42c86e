export const STATUS = {
  answered: "Answered", not_found: "Not found", needs_review: "Needs review", conflict: "Conflict", error: "Error",
};

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const some = (names, most = 3) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${(names.length - most).toLocaleString("en")} more` : "");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
export const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const lastPart = (name) => name.split("/").findLast(Boolean);
export const folderOf = (name) => name.split("/").slice(0, -1).join("/");
export const oneLine = (text) => text.replace(/\s+/g, " ").trim();

export function pincite({ clause, page, last_page, page_label, line, place }) {
  let where = place ?? `line ${line}`;
  if (page) where = last_page > page ? `pp. ${page}–${last_page}` : `p. ${page}`;
  if (page_label && page_label !== String(page)) where += ` (printed ${page_label})`;
  return clause ? `${/^\d/.test(clause) ? "§" : ""}${clause}, ${where}` : where;
}
