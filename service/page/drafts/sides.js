// The two drafts clause against clause. Long stretches without a change are folded.
import { count } from "../core/words.js";
import { quietButton } from "../parts/basics.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";

const CONTEXT = 1; // Unchanged lines kept on each side of a change.

export function SideBySide({ comparison: { old, new: newer, lines, changes }, current, show }) {
  const [unfolded, setUnfolded] = useState([]);
  useEffect(() => document.querySelector("#sides .about.current")?.scrollIntoView({ block: "center" }), [current]);
  const rows = [];
  const introduced = new Set();
  for (let index = 0; index < lines.length; index += 1) {
    const first = index;
    const hidden = unfolded.includes(first) ? 0 : foldable(lines, first, unfolded);
    if (hidden > 1) {
      rows.push(h("tr", { key: `fold ${first}`, class: "fold" }, h("td", { colSpan: 2 },
        quietButton(`Show ${count(hidden, "unchanged paragraph")}`, () => setUnfolded([...unfolded, ...Array.from({ length: hidden }, (_, step) => first + step)])))));
      index += hidden - 1;
      continue;
    }
    const line = lines[index];
    const change = changes[line.change - 1];
    if (change && line.kind !== "left" && !introduced.has(change)) {
      introduced.add(change);
      rows.push(about(change, change.number === current));
    }
    rows.push(h("tr", { key: index, class: `${line.kind} ${line.change === current ? "current" : ""}`, onClick: () => change && line.kind !== "left" && getSelection().isCollapsed && show(change.number) },
      h("td", {}, line.kind === "moved" && !line.segments.some((each) => each.state === "edited") ? note(`Moved from ${change.old_pincite}`) : words(line, "old", "del")),
      h("td", {}, line.kind === "left" ? change && quietButton(`Moved to ${change.new_pincite}`, () => show(change.number)) : words(line, "new", "ins"))));
  }
  return h("section", { id: "sides", "aria-label": "Both drafts", tabIndex: 0 },
    h("table", {}, h("thead", {}, h("tr", {}, [old, newer].map((name) => h("th", { scope: "col" }, name)))), h("tbody", {}, rows)));
}

function foldable(lines, first, unfolded) {
  const isNearAChange = (index) => lines.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some((line) => line.kind !== "same");
  let end = first;
  while (end < lines.length && !isNearAChange(end) && !unfolded.includes(end)) end += 1;
  return end - first;
}

const note = (text) => h("span", { class: "quiet" }, text);

function words({ segments }, side, tag) {
  return segments.map((segment) => (segment.state === "edited" && segment[side]
    ? h(tag, { class: segment.untracked ? "untracked" : null }, segment[side])
    : segment[side]));
}

function about({ number, title, old_pincite, new_pincite, untracked, remarks }, isCurrent) {
  return h("tr", { key: `change ${number}`, class: `about ${isCurrent ? "current" : ""}` }, h("td", { colSpan: 2 },
    h("b", {}, `${number}. ${title}`), " ", note(`Old: ${old_pincite}. New: ${new_pincite}.`), " ",
    untracked && h("span", { class: "tag breach" }, "Made without tracking"),
    remarks.map((remark) => h("p", {}, remark))));
}
