import { cancelAttempt, get, newAttempt } from "../core/api.js";
import { complain, inform } from "../core/notices.js";
import { state, update } from "../core/state.js";
import { sentence } from "../core/words.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button, field } from "./basics.js";

const GRAVE_SECONDS = 1;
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

// `act` is handed the form's values, and a signal for the dialog's closing. If it throws, the dialog stays open with
// what was typed, and says why. The button of a `grave` dialog works only once there has been time to read it.
export function Dialog({ title, verb, cancel = verb ? "Cancel" : "Close", act = () => {}, close, wide, grave, children }) {
  const box = useRef();
  const [{ working, failure }, setProgress] = useState({});
  const [isArmed, setArmed] = useState(!grave);
  const [closing] = useState(() => new AbortController());
  useLayoutEffect(() => {
    const [element, opener] = [box.current, document.activeElement];
    element.showModal();
    return () => {
      element.close();
      opener?.focus({ preventScroll: true });
      closing.abort();
    };
  }, []);
  useEffect(() => void (grave && setTimeout(setArmed, 1000 * GRAVE_SECONDS, true)), []);

  async function submit(event) {
    event.preventDefault();
    if (working) return;
    setProgress({ working: true });
    try {
      close((await act(Object.fromEntries(new FormData(event.target)), closing.signal)) ?? true);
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
        verb && h("button", { class: "primary", disabled: !isArmed }, verb))));
}

export const dialog = (title, children, verb, act, more = {}) => openDialog(Dialog, { title, children, verb, act, ...more });

// A deletion may wait behind a question. Closing the dialog withdraws it, and the service says if that came too late.
async function removal(url, force, closing) {
  const attempt = newAttempt();
  const cancel = () => cancelAttempt(attempt).catch((error) => complain("The deletion may not have been cancelled", error));
  closing.addEventListener("abort", cancel);
  try {
    return await get(`${url}?force=${force}`, { method: "DELETE", attempt });
  } catch (error) {
    if (error.code === "cancelled") return null;
    if (error.loss) return { loss: error.loss };
    throw error;
  } finally {
    closing.removeEventListener("abort", cancel);
  }
}

// Deletes each of `urls`, and resolves to the replies. Where decisions would be lost, it asks a second time.
export async function confirmRemoval(title, warning, urls) {
  const replies = [];
  const losses = new Map();
  const removeAll = (some, force) => async (_, closing) => {
    for (const url of some.filter((each) => !replies.some((reply) => reply.url === each))) {
      const reply = closing.aborted ? null : await removal(url, force, closing);
      if (reply?.loss) losses.set(url, reply.loss);
      else if (reply) replies.push({ ...reply, url });
    }
    const gone = replies.length > 1 ? `${replies.length} of the ${urls.length}` : replies[0]?.name;
    if (closing.aborted && gone) complain("Cancel came too late", new Error(`by then ${gone} had been deleted`));
  };
  const confirmed = await dialog(title, h("p", {}, `${warning} This cannot be undone.`), "Delete", removeAll(urls, false));
  if (confirmed && losses.size) {
    const said = [...losses.values()].map((loss) => h("p", {}, `${loss}.`));
    await dialog(title, said, "Delete the decisions too", removeAll([...losses.keys()], true), { grave: true });
  }
  return replies;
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
