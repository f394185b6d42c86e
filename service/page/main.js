import { Admin } from "./admin/screen.js";
import { Ask } from "./ask/screen.js";
import { go, lastPlaceOn, link, readAddress } from "./core/address.js";
import { dropped } from "./core/dropping.js";
import { shareKeys, takeKeyFromLink } from "./core/key.js";
import { keepInStep, refresh } from "./core/live.js";
import { attempt, complain, dismiss } from "./core/notices.js";
import { may, onUpdate, state } from "./core/state.js";
import { addFiles, isOver, isTroubled, resumeUploads } from "./core/uploads.js";
import { count } from "./core/words.js";
import { Compare } from "./drafts/screen.js";
import { empty, quietButton, select } from "./parts/basics.js";
import { SignIn, Who } from "./parts/session.js";
import { Playbooks } from "./playbooks/screen.js";
import { Calendar } from "./reports/calendar.js";
import { Summary } from "./reports/summary.js";
import { Review } from "./review/screen.js";
import { useEffect, useLayoutEffect, useReducer } from "./vendor/hooks.js";
import { h, render } from "./vendor/preact.js";

const SCREENS = {
  ask: { label: "Ask", Screen: Ask },
  review: { label: "Review", Screen: Review },
  calendar: { label: "Calendar", Screen: Calendar },
  summary: { label: "Summary", Screen: Summary },
  compare: { label: "Compare", Screen: Compare },
  playbooks: { label: "Playbooks", Screen: Playbooks, role: "reviewer" },
  admin: { label: "Admin", Screen: Admin, role: "admin" },
};
const offered = () => Object.entries(SCREENS).filter(([, { role = "reader" }]) => may(role));
const isOpen = () => Boolean(state.me) && state.live?.matter === state.address.matter;

function Header() {
  const { address, matters } = state;
  const uploads = state.uploads.filter((each) => !isOver(each) || isTroubled(each));
  const failed = uploads.filter(isTroubled).length;
  const options = matters.map((name) => [name, name]);
  return h("header", {},
    h("h1", {}, "Pincite"),
    state.me && h("nav", { "aria-label": "Screens" }, offered().map(([screen, { label }]) =>
      h("a", { href: link(lastPlaceOn(screen)), "aria-current": screen === address.screen ? "page" : null }, label))),
    h("span", { id: "connection", role: "status" }, state.connection),
    state.me && [
      uploads.length > 0 && h("a", { class: failed ? "failed" : "", href: link({ matter: uploads[0].matter, screen: "ask" }) },
        failed ? `${count(failed, "upload")} to look at` : `Uploading ${count(uploads.length, "file")}`),
      h("label", {}, "Matter ", select(options, address.matter, (matter) => go({ matter }), { "aria-label": "Matter" })),
      h(Who),
    ]);
}

function Body() {
  const { address, matters, me } = state;
  const message = (text) => h("main", { class: "single" }, empty(text));
  const Screen = Object.fromEntries(offered())[address.screen]?.Screen;
  if (me === null) return h(SignIn);
  if (!me) return message("Loading…");
  if (Screen === Admin) return h(Admin);
  if (!matters.length) return message("Your key is granted no matter. Ask an admin for one.");
  if (address.matter && !matters.includes(address.matter)) return message(`You have no matter named ${address.matter}. Choose another above.`);
  if (!isOpen()) return message("Loading…");
  return Screen ? h(Screen, { key: `${address.matter} ${state.live.changes.matter}` }) : message("Your key opens no such screen. Choose another above.");
}

function Notices() {
  return h("div", { id: "notices", role: "status" }, Object.entries(state.notices).map(([topic, { text, failed }]) =>
    h("p", { key: topic, class: failed ? "breach" : "", role: failed ? "alert" : null }, text, quietButton("Dismiss", () => dismiss(topic)))));
}

function Page() {
  const [, redraw] = useReducer((draws) => draws + 1, 0);
  useLayoutEffect(() => void onUpdate(redraw), []);
  useEffect(() => void (state.me && resumeUploads()), [state.me?.key]);
  return [h(Header), h(Body), h(Notices), state.dialog && h(state.dialog.Component, state.dialog.props)];
}

for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind === "drop" && isOpen() && may("reviewer")) addDropped(event.dataTransfer, state.live);
  });
}

function addDropped(transfer, matter) {
  attempt("Nothing was added", async () => {
    const found = await dropped(transfer);
    if (!found.length) throw new Error("there are no files in that folder");
    addFiles(found, matter);
  });
}

// The second click of a double click was aimed at what stood there before, such as an earlier dialog's button.
let lastClicked = null;
addEventListener("click", (event) => {
  const clicked = event.target.closest("button, a");
  if (event.detail < 2) lastClicked = clicked;
  else if (clicked && clicked !== lastClicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
addEventListener("popstate", () => {
  if (takeKeyFromLink()) location.reload();
  else readAddress();
});
addEventListener("unhandledrejection", (event) => complain("Something went wrong", event.reason));

takeKeyFromLink();
readAddress();
render(h(Page), document.body);
shareKeys(() => refresh({ access: true }));
keepInStep();
