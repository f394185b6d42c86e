import { send } from "../core/api.js";
import { complain, inform } from "../core/notices.js";
import { state, update } from "../core/state.js";
import { sentence } from "../core/words.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button, field } from "./basics.js";

let opened = 0;

// Shows a component that draws a Dialog. Resolves to what it is closed with, which is nothing if it was cancelled.
export function openDialog(Component, props) {
  return new Promise((resolve) => {
    const close = (result) => {
      if (state.dialog === dialog) update({ dialog: null });
      resolve(result);
    };
    const dialog = { Component, props: { ...props, close, key: (opened += 1) } };
    update({ dialog });
  });
}

// `act` is handed the form's values. If it throws, the dialog stays open with what was typed, and says why.
export function Dialog({ title, verb, cancel = verb ? "Cancel" : "Close", act = () => {}, close, wide, children }) {
  const box = useRef();
  const [{ working, failure }, setProgress] = useState({});
  useLayoutEffect(() => {
    const element = box.current;
    element.showModal();
    return () => element.close();
  }, []);

  async function submit(event) {
    event.preventDefault();
    if (working) return;
    setProgress({ working: true });
    try {
      close((await act(Object.fromEntries(new FormData(event.target)))) ?? true);
    } catch (error) {
      if (box.current?.open) setProgress({ failure: error.message });
      else complain("That was not done", error);
    }
  }

  // "close" comes a frame after Escape, by when the next key may have been pressed. "cancel" comes at once.
  const leave = () => close();
  return h("dialog", { ref: box, class: wide ? "wide" : "", "aria-labelledby": "dialog-title", onCancel: leave, onClose: leave },
    h("form", { onSubmit: submit },
      h("h2", { id: "dialog-title" }, title),
      children,
      failure && h("p", { class: "failed", role: "alert" }, sentence(failure)),
      h("div", { class: "buttons" },
        working && h("progress", { "aria-label": "Working" }),
        button(cancel, () => close()),
        verb && h("button", { class: "primary" }, verb))));
}

export const dialog = (title, children, verb, act, more = {}) => openDialog(Dialog, { title, children, verb, act, ...more });

// The service refuses at first if decisions would be lost, and says how many.
export async function confirmRemoval(title, warning, url) {
  const remove = async (force) => (await send(`${url}?force=${force}`, { method: "DELETE" })).json();
  const outcome = await dialog(title, h("p", {}, `${warning} This cannot be undone.`), "Delete", () =>
    remove(false).catch((error) => {
      if (error.status !== 409 || !error.message.includes("force=true")) throw error;
      return { loss: error.message.replace(/; to go ahead.*$/, "") };
    }));
  if (!outcome?.loss) return outcome;
  return dialog(title, h("p", {}, `${outcome.loss}.`), "Delete the decisions too", () => remove(true));
}

export function toCopy(label, text) {
  return field(label, h("textarea", { readOnly: true, value: text, rows: text.includes("\n") ? 12 : 2, onFocus: (event) => event.target.select() }));
}

// A browser gives the clipboard only to a page behind TLS or on this machine.
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    inform("copy", "Copied.");
  } catch {
    await dialog("Copy", toCopy("Copy this by hand", text));
  }
}
