// Two drafts side by side, with the list of their changes.
import { change } from "../core/address.js";
import { withQuery, within } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { state } from "../core/state.js";
import { button, empty, faint, gap, select, waitingFor, warnings } from "../parts/basics.js";
import { ourNames, OurSide } from "../parts/party.js";
import { exportButton } from "../reports/common.js";
import { useEffect, useLayoutEffect, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { SideBySide } from "./sides.js";

const FORMATS = [["docx", "Word, tracked"], ["xlsx", "Excel"], ["md", "Markdown"]];
const STEPS = { j: 1, k: -1 };

export function Compare() {
  const { address, live } = state;
  const [format, setFormat] = useState("docx");
  const [explained, setExplained] = useState(null);
  const hasTracked = live.documents.some((each) => each.name === address.old && each.tracked_changes);
  const pair = { old: address.old, new: address.new };
  const url = address.old && (address.new || hasTracked) ? withQuery(within("comparison"), { ...pair, lines: true }) : null;
  const loaded = useLoaded(url, live.changes.documents);
  // The changes are shown at once. The reader's sentences take longer, and are asked for.
  const explaining = url && withQuery(within("comparison"), { ...pair, explain: true, party: ourNames() });
  const isAsked = Boolean(url) && explained === explaining;
  const read = useLoaded(isAsked ? explaining : null, live.changes.documents);
  const comparison = loaded.data && { ...loaded.data, ...read.data };
  const total = comparison?.changes.length ?? 0;
  const current = Math.min(Math.max(Number(address.change) || 1, 1), total);
  const show = (number) => number >= 1 && number <= total && change({ change: number }, { replace: true });
  // Before the paint, so that a quick key steps from the change that is shown.
  useLayoutEffect(() => {
    const onKey = (event) => {
      const isTyping = event.target.closest("input, select, textarea, dialog") || event.ctrlKey || event.metaKey || event.altKey;
      if (event.key in STEPS && !isTyping) show(current + STEPS[event.key]);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [current, total]);

  if (!live.documents.length) return h("main", { class: "single" }, empty("There are no drafts in this matter yet. Add documents under Ask."));
  const names = live.documents.map(({ name }) => [name, name]);
  const choose = (side, label, none) =>
    h("label", {}, `${label} `, select([["", none], ...names], address[side] ?? "", (name) => change({ [side]: name, change: null }), { "aria-label": `${label} draft` }));
  const exported = withQuery(within("comparison/export"), { ...pair, format, ...(read.data && format !== "docx" && { explain: true, party: ourNames() }) });
  return h("main", { class: "compare" },
    h("div", { class: "bar" },
      choose("old", "Old", "Choose…"),
      choose("new", "New", hasTracked ? "With its tracked changes" : "Choose…"),
      total > 0 && [
        button("Previous", () => show(current - 1), { disabled: current === 1, title: "Key: k" }),
        h("span", { role: "status", id: "step" }, `${current} of ${total}`),
        button("Next", () => show(current + 1), { disabled: current === total, title: "Key: j" }),
        gap(),
        h(OurSide),
        button(isAsked && !read.data && !read.error ? "Explaining…" : "Explain", () => (isAsked ? read.retry() : setExplained(explaining)),
          { disabled: isAsked && !read.error, title: "Have the reader say what each change does, and whom it favours" }),
        select(FORMATS, format, setFormat, { "aria-label": "Export format" }),
        exportButton("Export", exported, `comparison.${format}`),
      ]),
    !url && empty("Choose two drafts to see what changed. A Word file with tracked changes can be compared by itself."),
    url && !comparison && waitingFor(loaded, "Comparing…"),
    comparison && h("div", { class: "drafts" },
      h(Changes, { comparison, current, show, failure: read.error }),
      h(SideBySide, { key: url, comparison, current, show })));
}

function Changes({ comparison: { summary, values, changes, warnings: cautions }, current, show, failure }) {
  useEffect(() => document.querySelector("#changes [aria-current=true]")?.scrollIntoView({ block: "nearest" }), [current]);
  const stated = (value) => value?.text ?? "nothing";
  return h("section", { id: "changes", class: "scrolling", "aria-label": "Changes", tabIndex: 0 },
    h("h2", {}, summary),
    warnings([...cautions, ...(failure ? [`The changes were not explained: ${failure.message}`] : [])]),
    values.length > 0 && [
      h("h3", {}, "Values"),
      h("ul", { id: "values" }, values.map((each) => h("li", {},
        button([h("del", {}, stated(each.old)), " → ", h("ins", {}, stated(each.new)), h("small", { class: "quiet" }, `${each.type}, ${changes[each.change - 1].new_pincite}`)],
          () => show(each.change))))),
    ],
    changes.length > 0 && h("h3", {}, "All changes"),
    h("ul", {}, changes.map((each) => h("li", {},
      button([`${each.number}. ${each.title} `, each.untracked && h("span", { class: "tag breach" }, "Untracked"),
        h("small", { class: "quiet" }, each.kind === "deleted" ? each.old_pincite : each.new_pincite)],
      () => show(each.number), { "aria-current": each.number === current }),
      each.effect && faint(each.effect)))));
}
