export const session = { matter: "default", me: null };

export const within = (path) => `/api/matters/${session.matter}/${path}`;
export const named = (route, name) => within(`${route}/${encodeURIComponent(name)}`);

export async function send(url, { method, body, signal } = {}) {
  const key = sessionStorage.getItem("key");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(url, { method: method ?? (body ? "POST" : "GET"), headers, body, signal });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("Pincite cannot be reached. Check that it is still running, then try again.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.error?.message ?? `the request failed with status ${response.status}`;
  const wait = +response.headers.get("Retry-After");
  throw Object.assign(new Error(message), { status: response.status, wait, newer: problem.error?.newer });
}

export const get = async (url, options) => (await send(url, options)).json();

export async function all(url, limit = 500, onPage = () => {}) {
  const items = [];
  for (;;) {
    const page = await get(`${url}?offset=${items.length}&limit=${limit}`);
    items.push(...page.items);
    onPage(items);
    if (items.length >= page.total || !page.items.length) return items;
  }
}

export async function* events(url, options) {
  const reader = (await send(url, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  let waiting = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const blocks = (waiting + part.value).split("\n\n");
    waiting = blocks.pop();
    for (const block of blocks) {
      const found = block.match(/^event: (\w+)\ndata: (.*)$/);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

export async function download(url, name) {
  const href = URL.createObjectURL(await (await send(url)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
