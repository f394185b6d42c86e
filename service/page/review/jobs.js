// Running and teaching a playbook, and how far that has come.
import { get, send, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { attempt, inform } from "../core/notices.js";
import { selected } from "../core/selection.js";
import { may, state } from "../core/state.js";
import { pause } from "../core/turns.js";
import { count } from "../core/words.js";
import { button, plainTable, quietButton } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";

export const isOpen = (job) => ["queued", "running"].includes(job.state);

async function start(order, matter) {
  const job = await get(within("jobs", matter), { body: order });
  await refresh();
  return job;
}

export const startJobs = (orders, matter = state.address.matter) => attempt("The review did not start", async () => {
  for (const order of orders) await start(order, matter);
});

// Of the selected documents, or else of all.
export const reviewOrder = (playbook) => ({ kind: "review", playbook, documents: [...selected()] });
export const runReview = (playbook) => startJobs([reviewOrder(playbook)]);

export function redoReview(playbook) {
  const effect = h("p", {}, `Every cell${selected().size ? " of the selected documents" : ""} is read again, by the present reader. Decisions stay.`);
  return dialog("Redo the review?", effect, "Redo it", () => startJobs([{ ...reviewOrder(playbook), redo: true }]));
}

export const teach = (playbook, replace = false) => attempt("The playbook was not taught", async () => {
  const { matter } = state.address;
  const then = reviewOrder(playbook);
  if (!(await get(within("decisions?limit=1"))).total) throw new Error("there is nothing to teach from yet. Accept, correct or reject some cells first");
  let job = await start({ kind: "teach", playbook, replace, then }, matter);
  while (isOpen(job)) {
    await pause(0.5);
    job = await get(within(`jobs/${job.id}`, matter));
  }
  if (!job.teaching) return; // The status line says why.
  await refresh();
  if (state.dialog || state.address.matter !== matter) inform("teaching", "The playbook has been taught.");
  else teachingReport(job.teaching);
});

export function teachingReport({ documents, items }) {
  const share = (value) => (value === null ? "–" : `${Math.round(100 * value)}%`);
  const taught = items.filter((each) => each.taught);
  const { measured = [], untried = [] } = Object.groupBy(taught, (each) => (each.precision === null && each.recall === null ? "untried" : "measured"));
  const rows = measured.map((each) => [each.item, each.documents, share(each.precision), share(each.recall)]);
  dialog(`Taught on ${count(documents, "document")}`, taught.length
    ? [
      measured.length > 0 && [
        h("p", {}, "These items did at least as well as before, on documents held out of teaching."),
        plainTable(["Item", "Reviewed", "Answers that were right", "Clauses found"], rows),
      ],
      untried.length > 0 && h("p", {}, `Adjusted by your decisions, with no clause yet to measure them on: ${untried.map((each) => each.item).join("; ")}.`),
      h("p", {}, "The others are left as they were. The review runs again, and your decisions stay."),
    ]
    : h("p", {}, "No item measured better, so each is left as it was. Decide on more documents, then teach again."));
}

export function undoTeaching(playbook) {
  const effect = h("p", {}, "The playbook goes back to what it knew before it was last taught, and the review runs again. Your decisions stay.");
  return dialog("Undo the last teaching?", effect, "Undo it", async () => {
    await send(within(`playbooks/${playbook}/undo-teaching`), { method: "POST" });
    await runReview(playbook);
  });
}

// Null unless the playbook's latest job, whoever started it, is running or has failed.
export function jobStatus(playbook) {
  const jobs = state.live.jobs.filter((each) => ["review", "teach"].includes(each.kind) && each.playbook === playbook);
  const job = jobs.findLast(isOpen) ?? jobs[0];
  if (job && isOpen(job)) return progress(job);
  return job?.error ? failure(job) : null;
}

function progress({ id, kind, done, total, error }) {
  const label = kind === "teach" ? "Teaching" : "Reviewing";
  const cancel = () => attempt("The job was not cancelled", () => send(within(`jobs/${id}/cancel`), { method: "POST" }).then(() => refresh()));
  let said = total ? `${label}: ${done} of ${total}. It goes on if you leave.` : `${label}…`;
  if (error) said = `${label} is held up, and will try again: ${error}`;
  return [h("progress", { "aria-label": label, ...(total && { value: done, max: total }) }), said, may("reviewer") && quietButton("Cancel", cancel)];
}

function failure({ kind, playbook, error }) {
  const shrinks = /was taught on .*(?=; )/.exec(error);
  const said = shrinks ? `This playbook ${shrinks[0]}.` : `The last ${kind === "teach" ? "teaching" : "review"} stopped: ${error}. What it finished is kept.`;
  return [h("span", { class: "failed" }, said), may("reviewer") && error.endsWith("--replace") && button("Teach anew all the same", () => teach(playbook, true))];
}
