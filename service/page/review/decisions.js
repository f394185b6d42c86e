// Making a decision on a cell, and what happens when it meets a colleague's.
import { attempt, dismiss, inform } from "../core/notices.js";
import { when } from "../core/words.js";
import { faint } from "../parts/basics.js";
import { dialog, openDialog } from "../parts/dialog.js";
import { quoted } from "../parts/quotes.js";
import { askName, myName } from "../parts/session.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { selectedPassage } from "../viewer/text.js";
import { shown } from "./cells.js";
import { Correction } from "./correction.js";

const NOT_RECORDED = "That was not recorded";
const VERDICTS = { accept: "Accepted", correct: "Corrected", reject: "Rejected", missed: "Passage added", undo: "Undone" };

// Each action takes a target: the { document, row, item, cell } that the reviewer is looking at.
export function useDecisions(table) {
  const [unsaved, setUnsaved] = useState([]);
  // The connection may have failed only after the service had recorded it.
  const recorded = unsaved.filter((each) => isRecorded(each, table));
  useLayoutEffect(() => {
    if (!recorded.length) return;
    setUnsaved((old) => old.filter((each) => !recorded.includes(each)));
    if (recorded.length === unsaved.length) dismiss(NOT_RECORDED);
  });

  function markUnsaved(target, failed) {
    const isOther = (each) => each.document !== target.document || each.item.title !== target.item.title;
    setUnsaved((old) => (failed || !old.every(isOther) ? [...old.filter(isOther), ...(failed ? [{ ...target, ...failed }] : [])] : old));
  }

  const record = (target, ruling) => attempt(NOT_RECORDED, async () => {
    try {
      if (!myName() && !(await askName())) return;
      await decideOrChoose(table, target, ruling);
      markUnsaved(target, null);
    } catch (error) {
      markUnsaved(target, { ruling, isInDoubt: !error.code, cell: await table.settled(target.cell) });
      throw "newer" in error ? new Error("a colleague has changed this cell meanwhile. Look at it again") : error;
    }
  });

  async function amend(target, verdict, passage = selectedPassage()) {
    if (passage && target.item.type === "clause") return record(target, { verdict, passages: [passage] });
    if (!myName() && !(await askName())) return undefined;
    // A refusal stays in the dialog, with what was typed. Only a clash with a colleague goes on to `record`.
    const save = (ruling) => decide(table, target, ruling).catch((error) => {
      if (error.status !== 409) throw error;
      return { clashing: ruling };
    });
    const outcome = await openDialog(Correction, { target, verdict, passage, save });
    if (outcome?.clashing) return record(target, outcome.clashing);
    return outcome && attempt(NOT_RECORDED, () => markUnsaved(target, null));
  }

  function accept(target) {
    const { cell, item } = target;
    const needsValue = cell && !cell.answer && cell.status !== "not_found" && item.type !== "clause";
    return needsValue ? amend(target, "correct") : record(target, { verdict: "accept" });
  }

  async function reject(target) {
    const cell = await table.settled(target.cell);
    if (cell?.status === "not_found" && cell.decision && !cell.decision.stale) return;
    await record(target, { verdict: cell?.status === "not_found" ? "accept" : "reject" });
  }

  async function undo(target) {
    const { decision } = (await table.settled(target.cell)) ?? {};
    if (!decision) return inform("undo", "This cell has no decision to undo.");
    const isOwn = decision.by === myName();
    if (!isOwn && !(await dialog(`Undo the decision of ${decision.by}?`, described(decision), "Undo it"))) return undefined;
    return record(target, { verdict: "undo" });
  }

  return {
    unsaved, accept, reject, undo,
    correct: (target) => amend(target, "correct"),
    missed: (target, passage) => amend(target, "missed", passage),
  };
}

function isRecorded({ document, item, cell, ruling, isInDoubt }, table) {
  const now = table.row(document)?.cells.get(item.title)?.decision;
  if (!isInDoubt || now?.id === cell?.decision?.id) return false;
  return ruling.verdict === "undo" ? (now?.id ?? 0) < cell.decision.id : now?.by === myName() && now.verdict === ruling.verdict;
}

function decide(table, target, { passages = [], ...ruling }) {
  const spans = passages.map(({ document, start, end, version }) => ({ document, start, end, version }));
  return table.decide(target, { ...ruling, passages: spans, by: myName() });
}

async function decideOrChoose(table, target, ruling) {
  try {
    await decide(table, target, ruling);
  } catch (error) {
    if (error.status !== 409) throw error;
    await table.sync();
    const cell = table.row(target.document)?.cells.get(target.item.title);
    if (!cell || JSON.stringify(cell) === JSON.stringify(target.cell) || ruling.verdict === "undo") throw error;
    const mine = spelledOut(ruling, target, cell);
    if (mine.verdict === "accept" || (await choose(target, cell, mine))) await decideOrChoose(table, { ...target, cell }, mine);
  }
}

// "Accept" meant the cell as it was seen, not what a colleague has made of it. Where the two agree, theirs is accepted.
function spelledOut(ruling, { item, cell: seen }, present) {
  const saysAbsent = ruling.verdict === "reject" || (ruling.verdict === "accept" && seen?.status === "not_found");
  if (saysAbsent) return present.status === "not_found" ? { verdict: "accept" } : { verdict: "reject" };
  const passages = ruling.passages?.length ? ruling.passages : seen?.citations ?? [];
  if (ruling.verdict !== "accept") return { ...ruling, passages };
  const said = (cell) => JSON.stringify([cell?.answer, cell?.citations.map(({ document, start, end }) => [document, start, end]), cell?.terms.map(({ name, text }) => [name, text])]);
  if (present.answer && said(present) === said(seen)) return { verdict: "accept" };
  return { verdict: "correct", value: item.type === "clause" ? null : seen?.answer, passages };
}

const quotes = (citations) => citations.map((each) => h("div", { class: "quote" }, quoted(each)));

function choose({ item, document }, present, mine) {
  const { decision } = present;
  const title = decision ? `${decision.by} has decided this cell meanwhile` : "This cell has changed meanwhile";
  const answer = mine.verdict === "reject" ? "Not in the contract" : mine.value ?? "This passage";
  return dialog(title, [
    faint(`${item.title}, in ${document}`),
    h("div", { class: "sides" },
      h("div", {}, h("h3", {}, "Theirs"), h("p", {}, h("b", {}, shown(present))), decision?.note && h("p", {}, decision.note), quotes(present.citations)),
      h("div", {}, h("h3", {}, "Yours"), h("p", {}, h("b", {}, answer)), mine.note && h("p", {}, mine.note), quotes(mine.passages ?? []))),
  ], "Save mine", undefined, { cancel: "Keep theirs", wide: true });
}

export function described({ verdict, by, at, answer, note, undone }) {
  const outcome = verdict === "undo" ? "" : `: ${answer ?? "not in the contract"}`;
  return h("p", {}, h(undone ? "s" : "span", {}, `${VERDICTS[verdict]} by ${by}, ${when(at)}${outcome}`), undone && " (undone)", note && ` “${note}”`);
}
