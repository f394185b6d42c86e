// Questions that the service is working on. They go on through a reload, and while the person is elsewhere.
import { go } from "../core/address.js";
import { get, send, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { attempt } from "../core/notices.js";
import { may, state } from "../core/state.js";
import { count, sentence } from "../core/words.js";
import { button, faint, quietButton } from "../parts/basics.js";
import { quoted } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";
import { ledger } from "./ledger.js";

const STAGES = { rag: "Reading the best passages", window: "Reading every word", staged: "Reading in stages" };

// Resolves to whether the service has taken it.
export async function ask(body) {
  const { matter } = state.address;
  let isTaken = false;
  await attempt("The question was not asked", async () => {
    const { id } = await get(within("questions"), { body }).catch((error) => {
      throw error.status === 429 ? new Error(`Pincite is busy with other questions. Ask again in about ${error.wait} s`) : error;
    });
    isTaken = true;
    await refresh();
    if (state.address.matter === matter && state.address.screen === "ask") go({ answer: id });
  });
  return isTaken;
}

export function stepOf({ ahead, task, mode, error, unstored }) {
  if (error || unstored) return error ? "No answer" : "Answered, but not stored";
  return task || STAGES[mode] || (ahead ? `Waiting behind ${count(ahead, "question")}` : "Waiting its turn");
}

async function drop({ id }) {
  for (const each of state.live.questions) each.isStopped ||= each.id === id;
  await send(within(`questions/${id}`), { method: "DELETE" }).catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (state.address.answer === id) go({}, { replace: true });
  await refresh();
}

export function inProgress(question) {
  const { asked, key, error, task, done, total, why, passages, entries } = question;
  const step = stepOf(question);
  const dropButton = (label) => (key === state.me.key || may("admin")) && quietButton(label, () => attempt("The question was not stopped", () => drop(question)));
  const again = async () => (await ask(asked)) && key === state.me.key && drop(question);
  return h("article", { class: "pending" },
    h("h2", {}, asked.question),
    error
      ? h("p", { role: "alert" }, h("span", { class: "failed" }, `No answer: ${sentence(error)} `), button("Ask again", again), dropButton("Dismiss"))
      : [
        h("p", { role: "status" },
          h("progress", { "aria-label": step, ...(task && total && { value: done, max: total }) }),
          ` ${step}${task && total > 1 ? `: ${done} of ${total}` : ""} `, dropButton("Stop")),
        faint(why, " It goes on if you leave."),
        ledger(entries, asked.question),
        passages.length > 0 && !entries.length && h("div", { class: "reading" },
          faint("The best passages:"),
          passages.map((each) => h("div", { class: "quote" }, quoted(each)))),
      ]);
}
