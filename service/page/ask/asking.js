// Questions on their way. They go on while the person is on another screen.
import { go } from "../core/address.js";
import { events, within } from "../core/api.js";
import { refresh } from "../core/live.js";
import { inform } from "../core/notices.js";
import { state, update } from "../core/state.js";
import { count, sentence } from "../core/words.js";
import { button, faint, quietButton } from "../parts/basics.js";
import { quoted } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";
import { ledger } from "./answer.js";

const STAGES = { rag: "Reading the best passages", window: "Reading every word", staged: "Reading in stages" };

function stop(asked) {
  asked.control.abort();
  update({ asking: state.asking.filter((each) => each !== asked) });
}

export async function ask(body) {
  const { matter } = state.address;
  const asked = { body, matter, control: new AbortController(), step: "Sending", progress: {}, entries: [] };
  update({ asking: [asked, ...state.asking] });
  try {
    for await (const [kind, data] of events(within("ask/stream"), { body, signal: asked.control.signal })) {
      if (!state.asking.includes(asked)) return stop(asked); // Its key or its matter has gone.
      if (kind === "answer") return arrive(asked, data);
      if (kind === "error") throw new Error(data.error.message);
      follow(asked, kind, data);
      update();
    }
    throw new Error("the connection broke before the answer came");
  } catch (error) {
    if (error.status === 401) return stop(asked);
    asked.failure = error.status === 429 ? `Pincite is busy with other questions. Ask again in about ${error.wait} s.` : error.message;
    update();
  }
}

function follow(asked, kind, data) {
  if (kind === "queued") asked.step = data.ahead ? `Waiting behind ${count(data.ahead, "question")}` : "Waiting for the models";
  if (kind === "stage") asked.step = STAGES[data.mode];
  if (kind === "reading") asked.reading = data.passages;
  if (kind === "entry") asked.entries.push(data);
  if (kind === "progress") Object.assign(asked, { step: data.task, progress: data.done < data.total ? { value: data.done, max: data.total } : {} });
}

function arrive(asked, answer) {
  stop(asked);
  const isHere = state.address.matter === asked.matter;
  if (!answer.id && isHere) update({ unstored: { asked: asked.body, answer } });
  if (isHere && state.address.screen === "ask") go({ answer: answer.id });
  else inform("answer", `The answer to “${asked.body.question}” is ready, under Ask in ${asked.matter}.`);
  refresh();
}

export function inProgress(asked) {
  const { body, failure, step, progress, reading, entries } = asked;
  function again() {
    stop(asked);
    ask(body);
  }
  return h("article", { class: "pending", key: asked },
    h("h2", {}, body.question),
    failure
      ? h("p", { role: "alert" }, h("span", { class: "failed" }, `No answer: ${sentence(failure)} `), button("Ask again", again), quietButton("Dismiss", () => stop(asked)))
      : [
        h("p", { role: "status" }, h("progress", { ...progress, "aria-label": step }), ` ${step} `, quietButton("Stop", () => stop(asked))),
        reading?.length > 0 && h("div", { class: "reading" },
          faint("The reading starts from these passages:"),
          reading.map((each) => h("div", { class: "quote" }, quoted(each)))),
        ledger(entries),
      ]);
}
