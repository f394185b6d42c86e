// Uploads go one at a time, each to the matter that it was dropped in. Those that wait are kept by the browser,
// so that they go on after a reload. One that has failed is only ever sent again by its button.
import { cancelAttempt, get, newAttempt, within } from "./api.js";
import { refresh } from "./live.js";
import { state, update } from "./state.js";
import { oneAtATime, pause } from "./turns.js";
import { count } from "./words.js";

const inTurn = oneAtATime();
const opening = indexedDB.open("pincite");
opening.onupgradeneeded = () => opening.result.createObjectStore("uploads", { keyPath: "id" });
const database = new Promise((resolve) => {
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve(null);
});

// Resolves to undefined where the browser keeps nothing, as with a full disk.
async function stored(act) {
  const transaction = (await database)?.transaction("uploads", "readwrite");
  const request = transaction && act(transaction.objectStore("uploads"));
  return transaction && new Promise((resolve) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => resolve(undefined);
  });
}

// An upload ends with a `failure`, with the `files` that the service reports, or with both.
export const isOver = (upload) => Boolean(upload.failure || upload.files);
export const isTroubled = (upload) => Boolean(upload.failure) || upload.files?.some((each) => each.outcome === "failed");

addEventListener("beforeunload", (event) => {
  if (state.uploads.some((each) => !each.kept && !isOver(each))) event.preventDefault();
});

function mark(upload, changes) {
  Object.assign(upload, changes);
  update();
}

async function keep(upload) {
  const { fields, control, step, progress, ...lasting } = upload; // The fields may hold a password.
  upload.kept = Boolean(await stored((store) => store.put(lasting)));
}

export function dropUploads(uploads) {
  const going = new Set(uploads);
  update({ uploads: state.uploads.filter((each) => !going.has(each)) });
  return stored((store) => uploads.map(({ id }) => store.delete(id)));
}

export function dropAllUploads() {
  update({ uploads: [] });
  return stored((store) => store.clear());
}

// What has been stored stays, and is reported.
export async function cancelUploads(uploads) {
  const open = uploads.filter((each) => !isOver(each));
  const sent = open.find((each) => each.control);
  for (const each of uploads) each.isCancelled = true;
  await dropUploads(open.filter((each) => each !== sent));
  if (!sent) return;
  mark(sent, { step: "Cancelling" });
  if (!(await cancelAttempt(sent.attempt))) sent.control?.abort();
}

// Each of `found` is a { file, folder }. The files of one dropped folder are a `group`.
export function addFiles(found, { matter, changes } = state.live) {
  const time = Date.now();
  for (const { file, folder = "" } of found) {
    const id = [time, state.uploads.length, Math.random()];
    const group = folder ? `${time}/${folder.split("/")[0]}` : String(id);
    const upload = { id, group, file, name: file.name, folder, matter, matterId: changes.matter, owner: state.me.key };
    state.uploads.push(upload);
    sendAgain(upload);
  }
}

// Another tab, or this one before its reload, may have sent the same attempt. The service then gives the same reply.
export async function resumeUploads() {
  const known = new Set(state.uploads.map((each) => String(each.id)));
  for (const upload of (await stored((store) => store.getAll())) ?? []) {
    if (known.has(String(upload.id)) || upload.owner !== state.me?.key || !upload.matterId) continue;
    state.uploads.push(Object.assign(upload, { kept: true }));
    if (!isOver(upload)) enqueue(upload);
  }
  update();
}

// `fields` may be `replace` and `password`.
export function sendAgain(upload, fields = {}) {
  Object.assign(upload, { fields: { ...upload.fields, ...fields }, attempt: newAttempt(), failure: null, files: null, isCancelled: false });
  keep(upload);
  enqueue(upload);
}

function enqueue(upload) {
  mark(upload, { step: "Waiting its turn" });
  inTurn(() => state.uploads.includes(upload) && transmit(upload));
}

async function transmit(upload) {
  const { file, folder, matter, matterId, attempt } = upload;
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...upload.fields, folder, file })) body.append(name, value);
  mark(upload, { step: "Sending", progress: {}, control: new AbortController() });
  const watch = setInterval(() => showProgress(upload).catch(() => {}), 500);
  const outcome = await get(within("documents", matter), { body, matterId, attempt, signal: upload.control.signal }).catch((error) => ({ error }));
  clearInterval(watch);
  if (!folder) await refresh();
  mark(upload, { progress: null, control: null });
  if (state.uploads.includes(upload)) await settle(upload, outcome);
}

function settle(upload, { error, files, cancelled }) {
  if (error?.name === "AbortError" || error?.code === "cancelled") return dropUploads([upload]);
  if (error?.status === 429) return void pause(error.wait || 5).then(() => enqueue(upload));
  if (error) {
    const isFinal = error.status === 404;
    const failure = { message: isFinal ? `not added: the matter ${upload.matter} has been removed, or you have lost it` : error.message, isFinal };
    mark(upload, { failure, files: error.files });
    return keep(upload);
  }
  mark(upload, { files, isCancelled: cancelled || (upload.isCancelled && Boolean(upload.folder)) });
  if (isTroubled(upload)) return keep(upload);
  const needsNoReport = !upload.folder && files.length === 1 && files[0].name === upload.name;
  return needsNoReport ? dropUploads([upload]) : stored((store) => store.delete(upload.id));
}

async function showProgress(upload) {
  const name = [upload.folder, upload.name].filter(Boolean).join("/");
  const now = (await get(within("indexing", upload.matter))).find((each) => each.name === name);
  if (!now || !upload.progress || upload.isCancelled) return;
  if (now.files) mark(upload, { step: `${count(now.files, "file")} read`, progress: {} });
  else if (now.total) mark(upload, { step: `Indexing ${count(now.total, "passage")}`, progress: { value: now.done, max: now.total } });
  else mark(upload, { step: "Reading the file" });
}
