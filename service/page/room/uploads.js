// Files on their way in, and what became of them.
import { chosen } from "../core/dropping.js";
import { attempt } from "../core/notices.js";
import { state } from "../core/state.js";
import { addFiles, cancelUploads, dropUploads, isOver, isTroubled, sendAgain } from "../core/uploads.js";
import { count, sentence } from "../core/words.js";
import { button, field, quietButton } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";

const OUTCOMES = { added: "added", replaced: "replaced", unchanged: "unchanged", failed: "refused", gone: "no longer in it" };

export function DropZone() {
  function choose(event) {
    addFiles(chosen(event.target));
    event.target.value = "";
  }
  const chooser = (label, more) => h("label", {}, h("u", {}, label), h("input", { type: "file", multiple: true, onChange: choose, ...more }));
  return h("p", { id: "drop" }, "Drop or choose ", chooser("files", { id: "files" }), " or ", chooser("a folder", { id: "folder", webkitdirectory: true }));
}

export function Uploads() {
  return h("ul", { id: "uploads" }, [...Map.groupBy(state.uploads, (each) => each.group)].map(([group, uploads]) => entry(group, uploads)));
}

// A file, an archive or a folder.
function entry(group, uploads) {
  const [{ name, folder, matter }] = uploads;
  const open = uploads.filter((each) => !isOver(each));
  const { step, progress } = open[0] ?? {};
  const done = uploads.length - open.length;
  const bar = folder && open.length > 0 ? { value: done, max: uploads.length } : progress;
  return h("li", { key: group },
    h("b", {}, folder.split("/")[0] || name),
    matter !== state.address.matter && h("small", { class: "quiet" }, `For the matter ${matter}`),
    bar && h("progress", { ...bar, "aria-label": step }),
    open.length
      ? [
        h("small", { class: "quiet" }, folder ? `${done} of ${count(uploads.length, "file")} read` : step),
        quietButton("Cancel", () => attempt("The upload was not cancelled", () => cancelUploads(uploads))),
      ]
      : [report(uploads), remedies(uploads), quietButton("Dismiss", () => dropUploads(uploads))]);
}

const filesOf = ({ name, folder, files, failure }) =>
  files ?? [{ name: [folder, name].filter(Boolean).join("/"), outcome: "failed", notes: [failure.message] }];

function report(uploads) {
  const files = uploads.flatMap(filesOf);
  if (files.length === 1 && files[0].name === uploads[0].name) return h("small", { class: "failed", role: "alert" }, files[0].notes.map(sentence).join(" "));
  const by = Map.groupBy(files, (each) => each.outcome);
  const tally = Object.keys(OUTCOMES).filter((outcome) => by.has(outcome)).map((outcome) => `${by.get(outcome).length} ${OUTCOMES[outcome]}`);
  const inner = ({ name }) => name.slice(name.indexOf("/") + 1);
  const listed = (outcome, label) => by.has(outcome) && h("details", { open: outcome === "failed" }, h("summary", {}, label),
    h("ul", { tabIndex: 0, "aria-label": label }, by.get(outcome).map((file) =>
      h("li", {}, inner(file), outcome === "failed" && h("small", { class: "failed" }, sentence(file.notes[0]))))));
  const isBad = uploads.some(isTroubled);
  return [
    h("small", { class: isBad ? "failed" : "", role: isBad ? "alert" : "status" }, uploads.some((each) => each.isCancelled) && "Cancelled. ", `${tally.join(", ")}.`),
    listed("failed", "Refused"), listed("replaced", "Replaced"), listed("added", "Added"), listed("gone", "No longer in it, but still in the matter"),
  ];
}

function remedies(uploads) {
  const needing = (what) => uploads.filter((upload) => upload.files?.some((each) => each.needs === what));
  const [taken, locked] = [needing("replace"), needing("password")];
  const unsent = uploads.filter(({ failure, files }) => failure && !failure.isFinal && !files);
  const again = (some, fields) => some.forEach((each) => sendAgain(each, fields));
  const differing = taken.flatMap((each) => each.files).filter((each) => each.needs === "replace").length;
  const password = field("Password. It is not stored.", h("input", { name: "password", type: "password", required: true, autocomplete: "off" }));
  return [
    taken.length > 0 && button(differing > 1 ? `Replace those ${differing}` : "Replace it", () => again(taken, { replace: true })),
    locked.length > 0 && button("Give the password", () => dialog(`Open ${locked[0].name}`, password, "Open", (values) => again(locked, values))),
    unsent.length > 0 && button("Try again", () => again(unsent)),
  ];
}
