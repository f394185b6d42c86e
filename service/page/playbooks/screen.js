import { go, link } from "../core/address.js";
import { named } from "../core/api.js";
import { storedEdits } from "../core/edits.js";
import { useLoaded } from "../core/loading.js";
import { state } from "../core/state.js";
import { button, empty, waitingFor } from "../parts/basics.js";
import { h } from "../vendor/preact.js";
import { Editor } from "./editor.js";

export function Playbooks() {
  const { address, live } = state;
  const name = address.playbook;
  const loaded = useLoaded(name && named("playbooks", name), live.changes.playbooks);
  let content = empty("A playbook is the list of questions that a review asks of each contract. Choose one, or make your own.");
  if (address.new) content = h(Editor, { key: "", reload: loaded.retry });
  else if (loaded.data || (loaded.error?.status === 404 && storedEdits(name))) content = h(Editor, { key: name, name, saved: loaded.data, reload: loaded.retry });
  else if (name) content = waitingFor(loaded);
  return h("main", { id: "playbooks" },
    h("aside", { "aria-label": "Playbooks" },
      h("h2", {}, "Playbooks"),
      button("New playbook", () => go({ new: "yes" })),
      h("ul", {}, live.playbooks.map((each) =>
        h("li", { key: each.name }, h("a", { href: link({ playbook: each.name }), "aria-current": each.name === name }, each.title))))),
    content);
}
