// The matter's documents, and those on their way in.
import { change, NO_DOCUMENT } from "../core/address.js";
import { named } from "../core/api.js";
import { refresh } from "../core/live.js";
import { may, state, update } from "../core/state.js";
import { addFiles, dropUpload, enqueue } from "../core/uploads.js";
import { count, sentence } from "../core/words.js";
import { button, field, quietButton, warnings } from "../parts/basics.js";
import { confirmRemoval, dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";

export function Documents() {
  function choose(event) {
    addFiles(event.target.files);
    event.target.value = "";
  }
  return h("aside", { "aria-label": "Documents" },
    h("h2", {}, "Documents"),
    may("reviewer") && h("label", { id: "drop" }, "Drop files here, or ", h("u", {}, "choose them"),
      h("input", { id: "files", type: "file", multiple: true, onChange: choose })),
    h("ul", { id: "uploads" }, state.uploads.map(uploadEntry)),
    h("ul", { id: "documents" }, state.live.documents.map(documentEntry)));
}

function uploadEntry(upload) {
  const { file, matter, error, step, progress } = upload;
  return h("li", { key: upload },
    file.name,
    matter !== state.address.matter && h("small", { class: "quiet" }, `For the matter ${matter}`),
    progress && h("progress", { ...progress, "aria-label": step }),
    error
      ? [h("small", { class: "failed", role: "alert" }, sentence(error.message.replace(`${file.name}: `, ""))), remedy(upload)]
      : h("small", { class: "quiet" }, step),
    !progress && quietButton(error ? "Dismiss" : "Cancel", () => dropUpload(upload)));
}

function remedy(upload) {
  if (upload.error.status === 409) return button("Replace it", () => enqueue(upload, { replace: true }));
  if (!upload.error.message.includes(": locked")) return button("Try again", () => enqueue(upload));
  const password = field("Password. It is not stored.", h("input", { name: "password", type: "password", required: true, autocomplete: "off" }));
  return button("Give the password", () => dialog(`Open ${upload.file.name}`, password, "Open", (values) => enqueue(upload, values)));
}

function documentEntry({ name, title, pages, notes }) {
  const others = () => state.ticked.filter((each) => each !== name);
  const tick = (event) => update({ ticked: event.target.checked ? [...others(), name] : others() });
  return h("li", { key: name },
    h("input", { type: "checkbox", checked: state.ticked.includes(name), "aria-label": `Ask only of ${name}`, onChange: tick }),
    h("div", {},
      button(name, () => change({ ...NO_DOCUMENT, document: name }), { class: "name" }),
      h("small", { class: "quiet" }, [title, pages && count(pages, "page")].filter(Boolean).join(" · ")),
      notes.map((note) => h("small", { class: "warning" }, sentence(note)))),
    may("admin") && quietButton("×", () => remove(name), { "aria-label": `Delete ${name}` }));
}

async function remove(name) {
  const removed = await confirmRemoval(`Delete ${name}?`, "Its results, and the answers that quote it, go too.", named("documents", name));
  if (!removed) return;
  if (state.address.document === name) change(NO_DOCUMENT, { replace: true });
  await refresh();
  if (removed.warnings.length) await dialog(`${name} is deleted`, warnings(removed.warnings));
}
