import { currentKey, dropKey } from "./key.js";
import { state, update } from "./state.js";

export const within = (path, matter = state.address.matter) => `/api/matters/${matter}/${path}`;
export const named = (route, name) => within(`${route}/${encodeURIComponent(name)}`);

// A list repeats its name, and what is undefined is left out.
export function withQuery(url, query) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
  return pairs.length ? `${url}?${new URLSearchParams(pairs)}` : url;
}

function lockOut(key) {
  dropKey();
  const signInReason = key ? "Your key is no longer valid. It may have been revoked." : state.signInReason;
  const forgotten = { live: null, matters: [], dialog: null, notices: {}, room: {}, uploads: [] };
  if (state.me !== null || key) update({ me: null, signInReason, ...forgotten });
}

// The name of a request, by which the service knows it when it is sent again, or cancelled.
export const newAttempt = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
// Resolves to whether the request had arrived.
export const cancelAttempt = async (attempt) => (await get(`/api/attempts/${attempt}/cancel`, { method: "POST" })).arrived;

// A change is meant for the matter on screen, never for a later one of the same name.
const idOnScreen = (url) => (state.live && url.startsWith(within("", state.live.matter)) ? state.live.changes.matter : null);

// An error has a `status` if the service gave one, and the other fields of its reply.
export async function send(url, { body, method = body ? "POST" : "GET", signal, attempt, key = currentKey(), matterId } = {}) {
  const wanted = { Authorization: key && `Bearer ${key}`, "Idempotency-Key": attempt, "Matter-Id": matterId ?? (method !== "GET" && idOnScreen(url)) };
  const headers = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value));
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(url, { method, headers, body, signal });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("Pincite cannot be reached");
  }
  if (response.ok) return response;
  if (response.status === 401 && key === currentKey()) lockOut(key);
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `the request failed with status ${response.status}`;
  const wait = Number(response.headers.get("Retry-After"));
  throw Object.assign(new Error(message), error, { status: response.status, wait });
}

export const get = async (url, options) => (await send(url, options)).json();

export async function* pages(url, limit = 500, query = {}) {
  for (let offset = 0; ; offset += limit) {
    const page = await get(withQuery(url, { ...query, offset, limit }));
    yield page.items;
    if (offset + limit >= page.total) return;
  }
}

export async function all(url) {
  const items = [];
  for await (const page of pages(url)) items.push(...page);
  return items;
}

// Without a `name`, it takes the one that the service gives.
export async function download(url, name) {
  const response = await send(url);
  saveFile(await response.blob(), name ?? /filename="(.*)"/.exec(response.headers.get("Content-Disposition"))[1]);
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
