// Matters and keys.
import { go, link } from "../core/address.js";
import { all, get, send, withQuery } from "../core/api.js";
import { refresh } from "../core/live.js";
import { useLoaded } from "../core/loading.js";
import { state } from "../core/state.js";
import { button, faint, field, gap, option, plainTable, quietButton, select, waitingFor } from "../parts/basics.js";
import { confirmRemoval, Dialog, dialog, openDialog, toCopy } from "../parts/dialog.js";
import { useEffect, useReducer, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";

const EVERY_MATTER = "*";
const ROLES = [
  ["reader", "Reader: reads, asks and exports"],
  ["reviewer", "Reviewer: also uploads, decides and edits playbooks"],
  ["admin", "Admin: also deletes, and manages matters and keys"],
];
const hasEveryMatter = () => state.me.matters.includes(EVERY_MATTER);
const keyUrl = (name) => withQuery("/api/keys/", { name }); // A browser takes ".." out of a path.

export function Admin() {
  return h("main", { class: "single" }, h(Matters), h(Keys));
}

function Matters() {
  return h("section", { id: "matters", "aria-label": "Matters" },
    h("div", { class: "actions" }, h("h2", {}, "Matters"), gap(), hasEveryMatter() && button("New matter", addMatter)),
    faint("Each matter has its own documents, answers, playbooks and decisions."),
    h("ul", { class: "rows" }, state.matters.map((name) => h("li", { key: name },
      h("a", { href: link({ matter: name, screen: "ask" }) }, name),
      name !== "default" && quietButton("Remove", () => removeMatter(name), { "aria-label": `Remove ${name}` })))));
}

function addMatter() {
  const input = h("input", { name: "name", required: true, pattern: "[a-z0-9][a-z0-9_\\-]{0,62}", autocomplete: "off" });
  return dialog("New matter", field("Its name, in small letters, digits and hyphens", input), "Create", async ({ name }) => {
    await send(`/api/matters/${name}`, { method: "PUT" });
    await refresh({ access: true });
  });
}

async function removeMatter(name) {
  const warning = "Its documents, answers and playbooks go too, and every key loses it.";
  if (!(await confirmRemoval(`Remove the matter ${name}?`, warning, [`/api/matters/${name}`])).length) return;
  await refresh({ access: true });
  if (state.address.matter === name) go({ matter: state.matters[0] ?? "" }, { replace: true });
}

function Keys() {
  const [round, reload] = useReducer((rounds) => rounds + 1, 0);
  useEffect(() => {
    const timer = setInterval(reload, 3000);
    return () => clearInterval(timer);
  }, []);
  const loaded = useLoaded("/api/keys", round, { load: all });

  const add = () => openDialog(Grant, {}).then(reload);
  const revoke = (name) => dialog(`Revoke the key of ${name}?`, h("p", {}, "It ends at once. Their decisions stay."), "Revoke",
    () => send(keyUrl(name), { method: "DELETE" })).then(reload);
  const row = (grant) => [
    grant.name,
    grant.role,
    grant.matters.includes(EVERY_MATTER) ? "Every matter" : grant.matters.join(", ") || "None",
    grant.name === state.me.key ? "Your own" : [
      quietButton("Change", () => openDialog(Grant, { grant }).then(reload), { "aria-label": `Change ${grant.name}` }),
      quietButton("Revoke", () => revoke(grant.name), { "aria-label": `Revoke ${grant.name}` }),
    ],
  ];
  const listed = loaded.data ? plainTable(["Name", "Role", "Matters", "Actions"], loaded.data.map(row)) : waitingFor(loaded);
  return h("section", { id: "keys", "aria-label": "Keys" }, h("div", { class: "actions" }, h("h2", {}, "Keys"), gap(), button("New key", add)), listed);
}

// The key is shown even if its form was closed meanwhile, since it cannot be had again.
async function makeKey(body) {
  const { name, key } = await get("/api/keys", { body });
  dialog(`The key of ${name}`, toCopy("Hand it over now. It cannot be shown again.", key));
}

// For a new key, or with `grant` for a change to that one.
function Grant({ grant, close }) {
  const [seen, setSeen] = useState(grant);
  const [role, setRole] = useState(grant?.role ?? "reviewer");
  const [matters, setMatters] = useState(grant?.matters ?? []);
  const tick = (name, label) => option(label, {
    checked: matters.includes(name),
    onChange: (event) => setMatters(event.target.checked ? [...matters, name] : matters.filter((each) => each !== name)),
  });
  function save({ name }) {
    if (!matters.length) throw new Error("tick at least one matter");
    return grant ? change() : makeKey({ name, role, matters });
  }
  async function change() {
    try {
      await send(keyUrl(grant.name), { method: "PUT", body: { role, matters, replaces: { role: seen.role, matters: seen.matters } } });
    } catch (error) {
      const present = (await all("/api/keys")).find((each) => each.name === grant.name);
      if (!present || JSON.stringify(present) === JSON.stringify(seen)) throw error;
      setSeen(present);
      setRole(present.role);
      setMatters(present.matters);
      throw new Error("nothing was saved, as another admin has changed this key meanwhile. It is now as shown here");
    }
  }
  return h(Dialog, { title: grant ? `The key of ${grant.name}` : "New key", verb: grant ? "Save" : "Make the key", act: save, close },
    !grant && field("Name, which their decisions will bear", h("input", { name: "name", required: true, maxLength: 200, autocomplete: "off" })),
    field("Role", select(ROLES, role, setRole)),
    h("fieldset", {}, h("legend", {}, "Matters"),
      hasEveryMatter() && tick(EVERY_MATTER, "Every matter, also later ones"),
      !matters.includes(EVERY_MATTER) && state.matters.map((name) => tick(name, name))));
}
