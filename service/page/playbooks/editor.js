import { go, link } from "../core/address.js";
import { get, named, send, within } from "../core/api.js";
import { storedEdits, storeFor } from "../core/edits.js";
import { refresh } from "../core/live.js";
import { attempt, inform } from "../core/notices.js";
import { may } from "../core/state.js";
import { button, faint, field, gap, quietButton } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { blankItem, ItemForm } from "./item.js";
import { checked, save } from "./saving.js";

function useEdits(name) {
  const [edits, setEdits] = useState(() => storedEdits(name));
  const [store] = useState(() => storeFor(name));
  return [edits, (draft) => {
    setEdits(draft);
    store(draft);
  }];
}

async function open(playbook) {
  await refresh();
  go({ playbook: playbook.name });
}

// A new playbook has no `name`. One that was deleted while it was being edited has nothing `saved`.
export function Editor({ name, saved, reload }) {
  const [edits, keep] = useEdits(name);
  const [openIndex, setOpenIndex] = useState(saved ? -1 : 0);
  const isAdding = useRef(false);
  const draft = edits ?? { base: saved, yaml: saved?.yaml, title: saved?.title ?? "", items: saved?.items ?? [blankItem()] };
  const { items, asYaml } = draft;
  const edit = (changes) => keep({ ...draft, ...changes });

  const submit = () => attempt("The playbook was not saved", async () => {
    const result = await save(saved ? draft : { ...draft, base: null }, keep);
    if (!result) return;
    reload();
    keep(null);
    inform("playbook", `Saved ${result.title}.`);
    await open(result);
  });
  const switchView = () => attempt("The playbook has a mistake", async () => {
    const { yaml, title, items: read } = await checked(draft);
    edit({ yaml, title: title ?? draft.title, items: read, asYaml: !asYaml });
  });
  const discard = () => dialog("Discard your changes?", null, "Discard", () => keep(null));
  function add() {
    edit({ items: [...items, blankItem()] });
    setOpenIndex(items.length);
    isAdding.current = true;
  }
  useLayoutEffect(() => {
    if (isAdding.current) document.querySelector(".item input").focus();
    isAdding.current = false;
  });
  const paste = () => dialog("Paste a list of questions", field("One question on each line", h("textarea", { name: "questions", rows: 10, required: true })),
    "Add them", async (body) => {
      const pasted = await get(within("drafts"), { body });
      edit({ items: [...items.filter((item) => item.title || item.question), ...pasted.items] });
      setOpenIndex(-1);
    });

  function entry(item, index) {
    const isOpen = index === openIndex;
    function onMove(by) {
      if (!items[index + by]) return;
      edit({ items: items.with(index, items[index + by]).with(index + by, item) });
      setOpenIndex(index + by);
    }
    function onRemove() {
      edit({ items: items.toSpliced(index, 1) });
      setOpenIndex(-1);
    }
    return h("li", {},
      button([h("b", {}, item.title || "New item"), item.question !== item.title && h("span", { class: "quiet" }, item.question)],
        () => setOpenIndex(isOpen ? -1 : index), { class: "name", "aria-expanded": isOpen }),
      isOpen && h(ItemForm, { item, onChange: (changed) => edit({ items: items.with(index, changed) }), onMove, onRemove }));
  }

  return h("section", { id: "editor", "aria-label": "The playbook" },
    h("div", { class: "bar" },
      button("Save", submit, { class: "primary", disabled: !edits }),
      edits && quietButton("Discard changes", discard),
      button(asYaml ? "Edit as a form" : "Edit as YAML", switchView),
      gap(),
      saved && [
        h("a", { href: link({ screen: "review", playbook: saved.name }) }, "Open its review"),
        button("Copy", () => copy(saved)),
        may("admin") && saved.own && button(saved.shipped ? "Restore the shipped one" : "Delete", () => remove(saved, keep)),
      ]),
    h("div", { class: "scrolling" },
      edits && saved && edits.base.yaml !== saved.yaml && h("p", { class: "warning", role: "status" }, "This playbook has been saved since you began. Saving shows both versions."),
      name && !saved && h("p", { class: "warning", role: "status" }, "This playbook has been deleted since you began. Saving makes it anew."),
      saved?.shipped && !saved.own && faint("This playbook comes with Pincite. Your changes apply in this matter only."),
      asYaml
        ? field("YAML", h("textarea", { class: "code", value: draft.yaml, spellcheck: false, onInput: (event) => edit({ yaml: event.target.value }) }))
        : [
          field("Name", h("input", { value: draft.title, maxLength: 200, onInput: (event) => edit({ title: event.target.value }) })),
          h("ol", { class: "items" }, items.map(entry)),
          h("div", { class: "actions" }, button("Add an item", add), button("Paste a list of questions", paste)),
        ]));
}

async function copy(saved) {
  const input = h("input", { name: "title", defaultValue: `Copy of ${saved.title}`, required: true, maxLength: 200 });
  const made = await dialog("Copy the playbook as it was last saved", field("The copy's name", input), "Make the copy", async ({ title }) => {
    const { yaml } = await get(within("drafts"), { body: { yaml: saved.yaml, title } });
    return get(within("playbooks"), { body: { yaml, copy_of: saved.name } });
  });
  if (made) await open(made);
}

function remove({ name, title, shipped }, keep) {
  const loss = `${shipped ? "This matter's changes to it" : "It goes for your colleagues too. Its items"} and what it was taught cannot be brought back. Decisions are kept.`;
  return dialog(shipped ? `Restore ${title}?` : `Delete ${title}?`, h("p", {}, loss), shipped ? "Restore" : "Delete", async () => {
    await send(named("playbooks", name), { method: "DELETE" });
    keep(null);
    if (!shipped) go({}, { replace: true });
    await refresh();
  });
}
