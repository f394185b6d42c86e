// Signing in and out, and the name that decisions bear.
import { get } from "../core/api.js";
import { unsavedTitles } from "../core/edits.js";
import { keepKey, offerKey, signOutEverywhere } from "../core/key.js";
import { refresh } from "../core/live.js";
import { state, update } from "../core/state.js";
import { dropAllUploads, isOver } from "../core/uploads.js";
import { count, sentence } from "../core/words.js";
import { h } from "../vendor/preact.js";
import { faint, field, quietButton } from "./basics.js";
import { dialog } from "./dialog.js";

async function signIn(key) {
  await get("/api/me", { key });
  keepKey(key);
  offerKey();
  await refresh({ access: true });
}

export function SignIn() {
  function submit(event) {
    event.preventDefault();
    // A header cannot carry other characters, and no key has them.
    signIn(event.target.key.value.trim().replace(/[^!-~]/g, "?") || "?").catch((error) => {
      update({ signInReason: error.status === 401 ? "That key is not valid, or was revoked." : sentence(error.message) });
    });
  }
  return h("main", { class: "single" },
    h("form", { class: "sign-in", onSubmit: submit },
      h("h2", {}, "Sign in"),
      state.signInReason && h("p", { class: "failed", role: "alert" }, state.signInReason),
      field("Key", h("input", { name: "key", type: "password", required: true, autocomplete: "off", autofocus: true })),
      h("button", { class: "primary" }, "Sign in"),
      faint("An admin can make you a key. If you started the service, open the link that it printed.")));
}

async function signOut() {
  const waiting = state.uploads.filter((each) => !isOver(each)).length;
  const losses = unsavedTitles().map((title) => `Your changes to ${title} have not been saved.`);
  if (waiting) losses.push(`${count(waiting, "file")} will not be uploaded.`);
  if (losses.length && !(await dialog("Sign out?", losses.map((loss) => h("p", {}, loss)), "Sign out"))) return;
  await dropAllUploads();
  signOutEverywhere();
}

export const myName = () => state.me.name ?? localStorage.getItem("name") ?? "";

export async function askName() {
  const input = h("input", { name: "name", defaultValue: myName(), required: true, pattern: ".*\\S.*", maxLength: 200 });
  await dialog("Who is reviewing?", field("Your name, which is recorded with your decisions", input), "Continue",
    ({ name }) => localStorage.setItem("name", name.trim()));
  return myName();
}

export function Who() {
  return h("span", { id: "who" }, state.me.name ?? quietButton(myName() || "Add your name", askName), " ", quietButton("Sign out", signOut));
}
