// The matter's documents, and those on their way in.
import { change, NO_DOCUMENT } from "../core/address.js";
import { named } from "../core/api.js";
import { refresh } from "../core/live.js";
import { may, state, update } from "../core/state.js";
import { count, sentence } from "../core/words.js";
import { button, quietButton, warnings } from "../parts/basics.js";
import { confirmRemoval, dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";
import { DropZone, Uploads } from "./uploads.js";

export function Documents() {
  return h("aside", { "aria-label": "Documents" },
    h("h2", {}, "Documents"),
    may("reviewer") && h(DropZone),
    h(Uploads),
    h("ul", { id: "documents" }, state.live.documents.map(documentEntry)));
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
  const [removed] = await confirmRemoval(`Delete ${name}?`, "Its results, and the answers that quote it, go too.", [named("documents", name)]);
  if (!removed) return;
  if (state.address.document === name) change(NO_DOCUMENT, { replace: true });
  await refresh();
  if (removed.warnings.length) await dialog(`${name} is deleted`, warnings(removed.warnings));
}
