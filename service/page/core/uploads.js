// Uploads go one at a time, each to the matter that it was dropped in. Those that wait are kept by the browser,
// so that they go on after a reload.
import { get, send, within } from "./api.js";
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

addEventListener("beforeunload", (event) => {
  if (state.uploads.some((each) => !each.kept && !each.error)) event.preventDefault();
});

function mark(upload, changes) {
  Object.assign(upload, changes);
  update();
}

export function dropUpload(upload) {
  update({ uploads: state.uploads.filter((each) => each !== upload) });
  return stored((store) => store.delete(upload.id));
}

export function dropAllUploads() {
  update({ uploads: [] });
  return stored((store) => store.clear());
}

export function addFiles(files) {
  for (const file of files) {
    const id = [Date.now(), state.uploads.length, Math.random()];
    const upload = { id, file, matter: state.address.matter, owner: state.me.name };
    const copy = { ...upload };
    stored((store) => store.put(copy)).then((key) => mark(upload, { kept: Boolean(key) }));
    state.uploads.push(upload);
    enqueue(upload);
  }
}

// Another tab may be sending the same file. That does no harm: the second one is "unchanged".
export async function resumeUploads() {
  for (const upload of (await stored((store) => store.getAll())) ?? []) {
    if (state.uploads.some((each) => String(each.id) === String(upload.id))) continue;
    if (upload.owner !== state.me?.name) continue;
    state.uploads.push(Object.assign(upload, { kept: true }));
    enqueue(upload);
  }
}

// `fields` may be `replace` and `password`. They are never kept.
export function enqueue(upload, fields = {}) {
  mark(upload, { fields: { ...upload.fields, ...fields }, error: null, step: "Waiting its turn", progress: null });
  inTurn(() => state.uploads.includes(upload) && transmit(upload));
}

async function transmit(upload) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...upload.fields, file: upload.file })) body.append(name, value);
  mark(upload, { step: "Sending", progress: {} });
  const watch = setInterval(() => showProgress(upload).catch(() => {}), 1000);
  try {
    await send(within("documents", upload.matter), { body });
    await refresh();
    await dropUpload(upload);
  } catch (error) {
    if (error.status === 429) pause(error.wait || 5).then(() => enqueue(upload));
    else mark(upload, { error, progress: null });
  } finally {
    clearInterval(watch);
  }
}

async function showProgress(upload) {
  const now = (await get(within("indexing", upload.matter))).find((each) => each.name === upload.file.name);
  if (!now || !upload.progress) return;
  if (now.total) mark(upload, { step: `Indexing ${count(now.total, "passage")}`, progress: { value: now.done, max: now.total } });
  else mark(upload, { step: "Reading the file" });
}
