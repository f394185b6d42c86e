// The list of documents, and uploading.
import { all, get, named, send, within } from "./api.js";
import { $, complain, count, dialog, field, fill, h, pause, sentence } from "./dom.js";
import { closeViewer, openDocument } from "./viewer.js";

export const shelf = { documents: [], ticked: new Set() };

export async function loadDocuments() {
  shelf.documents = await all(within("documents"));
  shelf.ticked = new Set(shelf.documents.map((each) => each.name).filter((name) => shelf.ticked.has(name)));
  fill($("documents"), shelf.documents.map(entry));
  showScope();
  dispatchEvent(new Event("shelf"));
}

function showScope() {
  const [ticked, total] = [shelf.ticked.size, shelf.documents.length];
  fill($("scope"), ticked ? `In ${count(ticked, "ticked document")}. ` : `In ${total > 1 ? "all " : ""}${count(total, "document")}. `);
}

function entry({ name, title, pages, notes }) {
  const onchange = (event) => {
    shelf.ticked[event.target.checked ? "add" : "delete"](name);
    showScope();
  };
  return h("li", {},
    h("input", { type: "checkbox", checked: shelf.ticked.has(name), "aria-label": `Ask only of ${name}`, onchange }),
    h("div", {},
      h("button", { className: "quiet name", onclick: () => openDocument(name) }, name),
      h("small", { className: "quiet" }, [title, pages && count(pages, "page")].filter(Boolean).join(" · ")),
      notes.map((note) => h("small", { className: "warning" }, sentence(note)))),
    h("button", { className: "quiet", "aria-label": `Delete ${name}`, "data-needs": "admin", onclick: () => remove(name) }, "×"));
}

// The service refuses at first if there are decisions, and says how many.
async function remove(name, loss = "") {
  const warning = h("p", {}, `${loss || "Its results go too."} This cannot be undone.`);
  let refusal = "";
  await dialog(`Delete ${name}?`, warning, loss ? "Delete the decisions too" : "Delete", async () => {
    try {
      const { warnings } = await get(`${named("documents", name)}?force=${Boolean(loss)}`, { method: "DELETE" });
      closeViewer();
      dispatchEvent(new Event("deleted"));
      await loadDocuments();
      if (warnings.length) complain(new Error(`The document is deleted. ${warnings.join(" ")}`));
    } catch (error) {
      if (error.status !== 409) throw error;
      refusal = `${error.message.replace(/; to go ahead.*$/, "")}.`;
    }
  });
  if (refusal) await remove(name, refusal);
}

let uploading = Promise.resolve();

function enqueue(file, extra = {}, row = $("uploads").appendChild(h("li"))) {
  fill(row, file.name, h("small", { className: "quiet" }, "Waiting its turn"));
  uploading = uploading.then(() => upload(file, extra, row));
}

async function upload(file, extra, row) {
  const [body, bar, state] = [new FormData(), h("progress"), h("small", { className: "quiet" }, "Sending")];
  for (const [name, value] of Object.entries({ ...extra, file })) body.append(name, value);
  fill(row, file.name, bar, state);
  const watch = setInterval(async () => {
    const now = (await get(within("indexing")).catch(() => [])).find((each) => each.name === file.name);
    if (now?.total) Object.assign(bar, { max: now.total, value: now.done });
    fill(state, !now ? "Waiting for the indexer" : now.total ? `Indexing ${count(now.total, "passage")}` : "Reading the file");
  }, 700);
  try {
    await send(within("documents"), { body });
    await loadDocuments();
    row.remove();
  } catch (error) {
    if (error.status === 429) return pause(error.wait).then(() => upload(file, extra, row));
    fill(row, file.name, h("small", { className: "failed" }, sentence(error.message.replace(`${file.name}: `, ""))),
      error.status === 409 && h("button", { onclick: () => enqueue(file, { ...extra, replace: true }, row) }, "Replace it"),
      /: locked/.test(error.message) && h("button", { onclick: () => unlock(file, extra, row) }, "Give the password"),
      h("button", { className: "quiet", onclick: () => row.remove() }, "Dismiss"));
  } finally {
    clearInterval(watch);
  }
}

function unlock(file, extra, row) {
  const password = h("input", { type: "password", required: true, autocomplete: "off" });
  const again = () => enqueue(file, { ...extra, password: password.value }, row);
  dialog(`Open ${file.name}`, field("Password. It is not stored.", password), "Open", again);
}

$("files").onchange = (event) => {
  for (const file of event.target.files) enqueue(file);
  event.target.value = "";
};
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind !== "drop" || document.querySelector("main").inert) return; // Until then the matter is not known.
    $("show-ask").click();
    for (const file of event.dataTransfer.files) enqueue(file);
  });
}
