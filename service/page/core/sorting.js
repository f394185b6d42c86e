const DAYS = { hour: 1 / 24, day: 1, "business day": 1.4, week: 7, month: 30.4, year: 365 };
const { compare } = new Intl.Collator("en", { numeric: true });

// `valueOf` gives a row's { text, amount, unit, isBlank }. Blanks come last, whichever way the others run,
// and each currency stays together, since sums in two of them cannot be ranked.
export function sortedByValue(rows, valueOf, direction) {
  const keyed = rows.map((row) => {
    const { text = "", amount, unit, isBlank = false } = valueOf(row);
    const group = unit in DAYS ? "time" : unit ?? "~";
    return { row, isBlank, group, size: (amount ?? 0) * (DAYS[unit] ?? 1), text };
  });
  keyed.sort((a, b) => a.isBlank - b.isBlank || (a.group > b.group) - (a.group < b.group) || direction * (a.size - b.size || compare(a.text, b.text)));
  return keyed.map(({ row }) => row);
}
