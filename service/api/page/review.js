// The review's toolbar: playbooks, jobs, teaching and export.
import { all, download, get, named, send, within } from "./api.js";
import { refreshCell } from "./cell.js";
import { $, count, dialog, empty, field, fill, h, pause } from "./dom.js";
import { draw, table } from "./grid.js";
import { openName } from "./viewer.js";

const isOpen = (job) => ["queued", "running"].includes(job.state);
let playbook = null;
let following = null;

function enable(state) {
  for (const id of ["playbook", "run", "edit", "teach", "export"]) $(id).disabled = !state;
}

export async function openReview(wanted = $("playbook").value) {
  enable(false);
  const names = (await all(within("playbooks"))).map((each) => each.name);
  fill($("playbook"), names.map((name) => h("option", { selected: name === wanted }, name)));
  const mine = await get(named("playbooks", $("playbook").value)).finally(() => ($("playbook").disabled = false));
  if (mine.name !== playbook?.name || mine.yaml !== playbook.yaml) {
    Object.assign(table, { rows: [], selected: null });
    fill($("grid"), empty("Loading the table…"));
  }
  [playbook, following, table.playbook, table.items] = [mine, null, mine.name, mine.items];
  table.onselect();
  await loadTable();
  const jobs = (await get(within("jobs"))).items.filter((job) => job.kind !== "batch" && job.playbook === mine.name);
  enable(true);
  const latest = jobs.find(isOpen) ?? jobs[0];
  if (playbook !== mine || !latest) return;
  if (isOpen(latest)) await (latest.kind === "teach" ? teach : runReview)(latest);
  else if (latest.error) showFailure(latest);
}

function showFailure({ kind, error }) {
  const shrinks = /was taught on .*; /.exec(error);
  fill($("job"),
    h("span", { className: "failed" }, shrinks ? `This playbook ${shrinks[0].slice(0, -2)}. `
      : `The last ${kind === "teach" ? "teaching" : "review"} stopped: ${error}. What it finished is kept.`),
    error.endsWith("--replace") && h("button", { "data-needs": "reviewer", onclick: () => startTeaching(true) }, "Teach anew all the same"));
}
addEventListener("outdated", () => openReview());
addEventListener("deleted", () => {
  Object.assign(table, { rows: [], selected: null });
  fill($("grid"));
  table.onselect();
});

// False once someone else has edited the playbook. Cells go under their headings by position.
const fitsHeadings = (rows) => rows.every(({ cells }) =>
  cells.length === table.items.length && cells.every((cell, column) => !cell || cell.item === table.items[column].title));

async function loadTable() {
  const mine = playbook;
  const loaded = await all(named("reviews", mine.name), 25, (rows) => {
    if (playbook !== mine || !fitsHeadings(rows)) return;
    table.rows = [...rows];
    draw();
  });
  if (playbook === mine && !fitsHeadings(loaded)) return openReview();
  refreshCell();
  const unrun = table.rows.flatMap((row) => row.cells).filter((cell) => !cell).length;
  const taught = mine.taught_on ? `Taught on ${count(mine.taught_on, "document")}. ` : "";
  const hint = unrun ? `${count(unrun, "cell")} not worked out yet: choose Run review.` : "Choose a cell to see its evidence.";
  if (playbook === mine) fill($("job"), table.rows.length && taught + hint,
    mine.warnings.map((text) => h("span", { className: "warning" }, ` ${text}`)));
}

// Resolves to the ended job, or to null once the page has moved on to something else.
async function follow(job, label, onProgress = () => {}) {
  const mine = (following = Symbol());
  const [bar, state] = [h("progress"), h("span")];
  const cancel = () => send(within(`jobs/${job.id}/cancel`), { method: "POST" });
  fill($("job"), bar, " ", state, " ", h("button", { className: "quiet", "data-needs": "reviewer", onclick: cancel }, "Cancel"));
  while (isOpen(job)) {
    if (job.total) Object.assign(bar, { max: job.total, value: job.done });
    fill(state, job.error ? `${label} is held up, and will try again: ${job.error}`
      : job.total ? `${label}: ${job.done} of ${job.total}. It goes on if you leave this page.` : `${label}: starting`);
    await pause(0.8);
    try {
      job = await get(within(`jobs/${job.id}`));
      if (following === mine) await onProgress(job);
    } catch (error) {
      if (error.status) throw error;
      fill(state, "Pincite cannot be reached. The job will go on once it is back.");
      await pause(3);
    }
    if (following !== mine) return null;
  }
  return job;
}

async function runReview(job) {
  const mine = playbook;
  let reached = 0;
  job ??= await get(within("jobs"), { body: { kind: "review", playbook: mine.name } });
  const ended = await follow(job, "Reviewing", async ({ done }) => {
    const now = Math.floor(done / mine.items.length);
    const limit = Math.min(Math.max(now - reached, 0) + 1, 25);
    const decisions = table.decisions;
    const { items } = await get(`${named("reviews", mine.name)}?offset=${reached}&limit=${limit}`);
    if (playbook !== mine || table.decisions !== decisions) return;
    if (!fitsHeadings(items)) return void openReview();
    const fresh = new Map(items.map((row) => [row.document, row]));
    table.rows = table.rows.map((row) => fresh.get(row.document) ?? row);
    reached += limit - 1;
    draw();
    refreshCell();
  });
  if (!ended) return;
  await loadTable();
  if (ended.error) showFailure(ended);
}

$("playbook").onchange = () => openReview();
$("run").onclick = () => runReview();

$("teach").onclick = () => startTeaching(false);

async function startTeaching(replace) {
  const { total } = await get(`${within("decisions")}?limit=1`);
  if (!total) return fill($("job"), "There is nothing to teach from yet. Accept, correct or reject some cells first.");
  await teach(await get(within("jobs"), { body: { kind: "teach", playbook: playbook.name, replace } }));
}

async function teach(started) {
  const job = await follow(started, "Teaching");
  if (!job) return;
  if (!job.teaching) return job.error ? showFailure(job) : loadTable();
  const share = (value) => (value === null ? "–" : `${Math.round(100 * value)}%`);
  const line = (tag, ...cells) => h("tr", {}, cells.map((text) => h(tag, {}, text)));
  const lines = job.teaching.items.filter((each) => each.taught)
    .map((each) => line("td", each.item, String(each.documents), share(each.precision), share(each.recall)));
  const about = h("p", {}, "Each figure is from documents held out of teaching. The review now runs again; your decisions stay.");
  dialog(`Taught on ${count(job.teaching.documents, "document")}`,
    [about, h("table", {}, line("th", "Item", "Reviewed", "Answers that were right", "Clauses found"), lines)]);
  await openReview();
  await runReview();
}

$("edit").onclick = async () => {
  const name = h("input", { value: playbook.name, required: true, pattern: "[a-z0-9][a-z0-9_\\-]{0,62}" });
  const text = h("textarea", { value: playbook.yaml, spellcheck: false });
  const save = () => send(named("playbooks", name.value),
    { method: "PUT", body: { yaml: text.value, replaces: name.value === playbook.name ? playbook.yaml : null } });
  const fields = [field("Name. Change it to save a copy.", name), field("Items", text)];
  if (await dialog("Edit the playbook for this matter", fields, "Save", save)) await openReview(name.value);
};

$("export").onclick = () => {
  const [format, review] = [$("format").value, named("reviews", playbook.name)];
  if (format !== "pdf") return download(`${review}/export?format=${format}`, `review-${playbook.name}.${format}`);
  if (!openName()) return fill($("job"), "Choose a cell of the PDF that you want highlighted, then export again.");
  return download(`${review}/highlights/${encodeURIComponent(openName())}`, openName().replace(/\.pdf$/i, ".highlighted.pdf"));
};
