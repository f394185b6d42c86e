// The document beside the answer: a PDF's pages, or the text with its clause numbers.
import { get, named, send } from "./api.js";
import { $, empty, fill, h, sentence } from "./dom.js";

let open = null; // { name, version, citations, asText, shapes, text }
let turn = 0;

export const openName = () => open?.name;

export function closeViewer() {
  open = null;
  turn += 1;
  $("sheet").ariaBusy = false;
  fill($("viewing"));
  $("zoom").hidden = $("as-pages").hidden = $("as-text").hidden = true;
  fill($("sheet"), empty("The document will open here, with the cited words highlighted."));
}

export function unmark() {
  if (open) open.citations = [];
  for (const box of $("sheet").querySelectorAll(".highlight")) box.remove();
  for (const mark of $("sheet").querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
  $("sheet").normalize();
}

// The first citation is scrolled to.
export async function openDocument(name, citations = [], asText = undefined) {
  const mine = ++turn;
  $("sheet").ariaBusy = true;
  try {
    if (open?.name !== name) fill($("sheet"), empty(`Opening ${name}…`));
    const { version, format } = await get(named("documents", name));
    const next = open?.name === name && open.version === version ? open : { name, version };
    if (["pdf", "image"].includes(format) && !("shapes" in next)) next.shapes = await get(named("shapes", name)).catch(() => null);
    asText = !next.shapes || (asText ?? next.asText ?? false);
    if (asText) next.text ??= await get(named("text", name));
    if (mine !== turn) return;
    $("sheet").ariaBusy = false;
    const own = citations.filter((each) => each.document === name);
    open = Object.assign(next, { asText, citations: own.filter((each) => each.version === version) });
    fill($("viewing"), name, own.length > open.citations.length && " has changed since it was quoted");
    for (const [id, pressed] of [["as-pages", !asText], ["as-text", asText]]) {
      $(id).hidden = !open.shapes;
      $(id).setAttribute("aria-pressed", pressed);
    }
    $("zoom").hidden = asText;
    (asText ? drawText() : drawPages())?.scrollIntoView({ block: "center", inline: "center" });
  } catch (error) {
    if (mine !== turn) return;
    closeViewer();
    fill($("sheet"), empty(sentence(error.message)));
  }
}

$("zoom").onclick = () => {
  $("zoom").setAttribute("aria-pressed", $("sheet").classList.toggle("zoomed"));
  openDocument(open.name, open.citations);
};
$("as-pages").onclick = () => openDocument(open.name, open.citations, false);
$("as-text").onclick = () => openDocument(open.name, open.citations, true);

const pictures = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) loadPicture(target);
}, { root: $("sheet"), rootMargin: "600px" });

async function loadPicture(page) {
  pictures.unobserve(page);
  try {
    const src = URL.createObjectURL(await (await send(page.dataset.url)).blob());
    page.append(h("img", { src, alt: page.title, onload: () => URL.revokeObjectURL(src) }));
  } catch (error) {
    page.append(empty(`${sentence(error.message)} Choose Text to read it.`));
  }
}

function drawPages() {
  open.pages ??= open.shapes.map(({ width, height }, index) => {
    const page = h("div", { className: "page", title: `Page ${index + 1}`, "data-url": named(`pages/${index + 1}`, open.name) });
    page.style.aspectRatio = `${width} / ${height}`;
    pictures.observe(page);
    return page;
  });
  if (!open.pages[0].isConnected) fill($("sheet"), open.pages).scrollTop = 0;
  for (const box of $("sheet").querySelectorAll(".highlight")) box.remove();
  const distinct = new Map(open.citations.map((each) => [`${each.start} ${each.end}`, each]));
  const drawn = [...distinct.values()].flatMap(({ boxes, superseded }) => boxes.map(({ page, left, bottom, right, top }) => {
    const [a, b, c, d, e, f] = open.shapes[page - 1].matrix;
    const xs = [a * left + c * bottom + e, a * right + c * top + e];
    const ys = [b * left + d * bottom + f, b * right + d * top + f];
    const box = h("div", { className: `highlight${superseded ? " superseded" : ""}` });
    const edges = [Math.min(...ys), 1 - Math.max(...xs), 1 - Math.max(...ys), Math.min(...xs)];
    box.style.inset = edges.map((share) => `${100 * share}%`).join(" ");
    return open.pages[page - 1].appendChild(box);
  }));
  return drawn[0];
}

// The API counts code points, and JavaScript counts halves of some.
const points = (text) => Array.from(text);

function drawText() {
  const numbers = new Map(open.text.clauses.map((clause) => [clause.start, clause.number]));
  const starts = [...numbers.keys()].sort((a, b) => a - b);
  let [start, next] = [0, 0];
  const paragraphs = open.text.text.split(/(\n\s*\n|\n(?=\W{0,3}\w{1,4}[.)]))/).map((piece, index) => {
    const [letters, from] = [points(piece), start];
    start += letters.length;
    if (index % 2 || !piece) return null;
    const paragraph = h("p", { "data-start": from });
    for (; starts[next] < start; next += 1) paragraph.dataset.clause ??= numbers.get(starts[next]);
    const within = open.citations.filter((each) => each.start < start && each.end > from);
    const edges = within.flatMap((each) => [Math.max(each.start, from), Math.min(each.end, start)]);
    [...new Set([from, start, ...edges])].sort((a, b) => a - b).reduce((left, right) => {
      const [words, cited] = [letters.slice(left - from, right - from).join(""), within.find((each) => each.start <= left && right <= each.end)];
      paragraph.append(cited ? h("mark", { className: cited.superseded ? "superseded" : "" }, words) : words);
      if (cited && cited === open.citations[0]) paragraph.lastChild.dataset.first = "";
      return right;
    });
    return paragraph;
  });
  const text = h("div", { className: "text" }, paragraphs);
  // Replacing the text would drop what the reviewer selected while it was being fetched.
  if (!text.isEqualNode($("sheet").firstChild)) fill($("sheet"), text);
  return $("sheet").querySelector("[data-first]");
}

// What the reviewer has selected in the text view, as a passage for the API.
export function selectedPassage() {
  const selection = getSelection();
  if (selection.isCollapsed || !open?.asText) return null;
  const range = selection.getRangeAt(0);
  const touched = [...$("sheet").querySelectorAll(".text p")].filter((each) => range.intersectsNode(each));
  if (!touched.length) return null;
  const offset = (paragraph, node, at, outside) => {
    const before = new Range();
    before.selectNodeContents(paragraph);
    if (paragraph.contains(node)) before.setEnd(node, at);
    else if (outside === "start") before.collapse(true);
    return +paragraph.dataset.start + points(before.toString()).length;
  };
  const start = offset(touched[0], range.startContainer, range.startOffset, "start");
  const end = offset(touched.at(-1), range.endContainer, range.endOffset, "end");
  return start < end ? { document: open.name, version: open.version, start, end } : null;
}
