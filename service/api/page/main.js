import { all, get, send, session } from "./api.js";
import { resetAnswer } from "./ask.js";
import { loadDocuments } from "./documents.js";
import { $, complain, dialog, field, fill, h, pause, sentence } from "./dom.js";
import { openReview } from "./review.js";
import { closeViewer, unmark } from "./viewer.js";

addEventListener("unhandledrejection", (event) => complain(event.reason));

function signIn() {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const why = h("p", {}, "Whoever runs this service can make you one with “pincite key add”.");
  return dialog("Enter your key", [why, field("Key", key)], "Continue", async () => {
    sessionStorage.setItem("key", key.value.trim().replace(/[^!-~]/g, "?"));
    await get("/api/me").catch((error) => {
      throw error.status === 401 ? new Error("That key is not valid, or was revoked.") : error;
    });
  });
}

function showName() {
  const name = session.me.name ?? localStorage.getItem("name");
  fill($("who"), session.me.name ? `${name} · Sign out` : name || "Add your name");
}

$("who").onclick = async () => {
  if (session.me?.name !== null) {
    sessionStorage.removeItem("key");
    return location.reload();
  }
  const name = h("input", { value: localStorage.getItem("name") ?? "", maxLength: 200 });
  const keep = () => localStorage.setItem("name", name.value.trim());
  await dialog("Your name", field("It is recorded with your decisions", name), "Save", keep);
  showName();
};

function show(view) {
  for (const each of ["ask", "review"]) {
    $(each).hidden = each !== view;
    $(`show-${each}`).setAttribute("aria-pressed", each === view);
  }
  unmark();
  if (view === "review") return openReview();
}

// A new matter starts from a fresh page, so nothing of the last one can stay on it.
function goTo(matter) {
  location.hash = matter;
}
addEventListener("hashchange", () => location.reload());
$("matter").onchange = () => goTo($("matter").value);
$("show-ask").onclick = () => show("ask");
$("show-review").onclick = () => show("review");
$("new-matter").onclick = () => {
  const name = h("input", { required: true, pattern: "[a-z0-9][a-z0-9_\\-]{0,62}" });
  dialog("New matter", field("Its name, in small letters, digits and hyphens", name), "Create", async () => {
    await send(`/api/matters/${name.value}`, { method: "PUT" });
    goTo(name.value);
  });
};

async function watchReadiness() {
  for (;;) {
    const error = await send("/ready").then(() => null, (error) => error);
    fill($("readiness"), error && `${sentence(error.message)} Questions will wait for that.`);
    if (!error) return;
    await pause(3);
  }
}

async function start() {
  closeViewer();
  fill($("who"), "Sign in");
  try {
    session.me = await get("/api/me");
  } catch (error) {
    if (error.status !== 401) throw error;
    if (await signIn()) return start();
    throw new Error("This service needs a key. Choose Sign in to enter yours.");
  }
  document.body.dataset.role = session.me.role;
  const matters = (await all("/api/matters")).map((each) => each.name);
  if (!matters.length) throw new Error("Your key is granted no matter. Ask for another key.");
  session.matter = matters.find((name) => `#${name}` === location.hash) ?? matters[0];
  if (location.hash && location.hash !== `#${session.matter}`) {
    complain(new Error(`You have no matter named ${location.hash.slice(1)}. This is ${session.matter}.`));
    history.replaceState(null, "", `#${session.matter}`);
  }
  fill($("matter"), matters.map((name) => h("option", { selected: name === session.matter }, name)));
  await loadDocuments();
  resetAnswer();
  showName();
  for (const element of document.querySelectorAll("[inert]")) element.inert = false;
  watchReadiness();
}

start();
