// What the calendar and a summary share: both are made from a review's cells, which may have to be worked out first.
import { link } from "../core/address.js";
import { download } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { attempt } from "../core/notices.js";
import { may, state } from "../core/state.js";
import { button } from "../parts/basics.js";
import { isOpen, jobStatus, startJobs } from "../review/jobs.js";
import { h } from "../vendor/preact.js";

export function useReport(url) {
  const { documents, playbooks, cursor } = state.live.changes;
  return useLoaded(url, [documents, playbooks, cursor].join());
}

// `orders` are the jobs that the service says are still needed.
export function pendingWork(orders = [], what, verb) {
  if (!orders.length) return null;
  const job = orders.map((order) => jobStatus(order.playbook)).find(Boolean);
  const isRunning = state.live.jobs.some((each) => isOpen(each) && orders.some((order) => order.playbook === each.playbook));
  return h("div", { class: "status" },
    h("div", { id: "job", role: "status" }, job ?? `${what} ${may("reviewer") ? "" : "A reviewer can start that."}`),
    may("reviewer") && !isRunning && button(verb, () => startJobs(orders), { class: "primary" }));
}

export const cellLink = (label, playbook, row, item) =>
  h("a", { href: link({ screen: "review", playbook, row, item, party: state.address.party }) }, label);

export const exportButton = (label, url, name) => button(label, () => attempt("That was not exported", () => download(url, name)));
