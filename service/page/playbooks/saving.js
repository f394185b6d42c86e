// Saving an edit: what it does to decisions, and what happens when a colleague has saved meanwhile.
import { get, named, within } from "../core/api.js";
import { count, sentence } from "../core/words.js";
import { faint, option } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";
import { cleaned } from "./item.js";

const OUTCOMES = {
  follow: "will follow it under its new title",
  to_confirm: "will have to be confirmed, as its question has changed",
  stale: "will no longer count, as its type or its choices have changed",
  hidden: "will be kept, but no longer shown",
};

// A draft is { base, yaml, title, items, asYaml }: `base` is the playbook as it was when editing began.
export function checked({ yaml, title, items, asYaml }, playbook) {
  const edit = asYaml ? { yaml } : { yaml, title: title.trim(), items: items.map(cleaned) };
  return get(within("drafts"), { body: { ...edit, playbook } });
}

// Resolves to the saved playbook, or to nothing if the person went back. `keep` is given a draft that has been merged.
export async function save(draft, keep) {
  const { base } = draft;
  if (!draft.asYaml && !draft.title.trim()) throw new Error("give the playbook a name");
  const mine = await checked(draft, base?.name);
  if (!base) return get(within("playbooks"), { body: { yaml: mine.yaml } });
  const url = named("playbooks", base.name);
  const theirs = await get(url);
  if (theirs.yaml !== base.yaml) {
    const merged = await merge(draft, mine, theirs);
    if (!merged) return null;
    keep(merged);
    return save(merged, keep);
  }
  if (mine.effects.length && !(await confirmEffects(mine.effects))) return null;
  return get(url, { method: "PUT", body: { yaml: mine.yaml, replaces: base.yaml } }).catch(async (error) => {
    if (error.status !== 409 || (await get(url)).yaml === base.yaml) throw error;
    return save(draft, keep);
  });
}

function confirmEffects(effects) {
  return dialog("This affects decisions", h("ul", { class: "rows" }, effects.map(({ item, outcome, documents }) =>
    h("li", {}, h("div", {}, h("b", {}, item), `: the decisions in ${count(documents.length, "document")} ${OUTCOMES[outcome]}.`, faint(documents.join(", ")))))),
  "Save", undefined, { cancel: "Keep editing" });
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const titled = (playbook, title) => playbook.items.find((item) => item.title === title);

// Item by item. Each choice starts at the side that changed it.
async function merge(draft, mine, theirs) {
  const { base } = draft;
  const titles = [...new Set([...mine.items, ...theirs.items].map((item) => item.title))];
  const differing = titles.filter((title) => !same(titled(mine, title), titled(theirs, title)));
  const chosen = same(base.items, theirs.items) ? {} : await dialog("A colleague has saved this playbook meanwhile",
    [faint("Choose which version of each item to keep."), differing.map((title, index) => choice(title, index, base, mine, theirs))],
    "Save these", (values) => values, { cancel: "Keep editing", wide: true });
  if (!chosen) return null;
  const items = titles.map((title) => titled(chosen[differing.indexOf(title)] === "theirs" ? theirs : mine, title)).filter(Boolean);
  const title = mine.title && mine.title !== base.title ? mine.title : theirs.title;
  return { base: theirs, yaml: draft.yaml === base.yaml ? theirs.yaml : draft.yaml, title, items };
}

function choice(title, index, base, mine, theirs) {
  const [own, other] = [titled(mine, title), titled(theirs, title)];
  const changedByMe = !same(own, titled(base, title));
  const side = (label, value, item, beside, defaultChecked) =>
    option([h("b", {}, label), differences(item, beside)], { type: "radio", name: index, value, defaultChecked });
  return h("fieldset", {}, h("legend", {}, title),
    h("div", { class: "sides" }, side("Theirs", "theirs", other, own, !changedByMe), side("Yours", "mine", own, other, changedByMe)));
}

function differences(item, beside) {
  if (!item) return h("p", {}, "No such item");
  const names = beside ? Object.keys(item).filter((name) => !same(item[name], beside[name])) : ["question"];
  return names.map((name) => h("p", {}, h("span", { class: "quiet" }, `${sentence(name.replaceAll("_", " ")).slice(0, -1)}: `), inWords(item[name]) || "none"));
}

function inWords(value) {
  if (Array.isArray(value)) return value.join("; ");
  if (!value || typeof value !== "object") return value ? String(value) : "";
  const parts = Object.entries(value).map(([name, inner]) => [name.replaceAll("_", " "), inWords(inner)]).filter(([, said]) => said);
  return parts.map(([name, said]) => (said === "true" ? name : `${name}: ${said}`)).join("; ");
}
