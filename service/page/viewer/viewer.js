// The document beside a screen, with the cited words highlighted.
import { change, NO_DOCUMENT, spanOf } from "../core/address.js";
import { download, named, withQuery } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { attempt } from "../core/notices.js";
import { state } from "../core/state.js";
import { lastPart } from "../core/words.js";
import { button, empty, quietButton, waitingFor } from "../parts/basics.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { Pages } from "./pages.js";
import { placeIn, showPlace, topPage } from "./place.js";
import { Text } from "./text.js";

// A screen with the viewer beside it, and `panel` above that. On a phone those two cover the screen while they are open.
export function withViewer(screen, viewed, panel = null) {
  return h("main", { class: panel || state.address.document ? "split opened" : "split" }, screen, h("div", { class: "side" }, panel, h(Viewer, viewed)));
}

// The address names the document, or else `name` does. `marks` are highlighted, and one of `others` if the address is at it.
function Viewer({ name, marks = [], others = [] }) {
  const wanted = state.address.document ?? name;
  const record = state.live.documents.find((each) => each.name === wanted);
  const own = (citations) => citations.filter((each) => each.document === wanted);
  const close = state.address.document && quietButton("Close", () => change(NO_DOCUMENT), { class: "narrow-only" });
  let content = [close, empty(wanted ? `${wanted} is no longer in this matter.` : "The document will open here, with the cited words highlighted.")];
  if (record) content = h(Document, { key: `${wanted} ${record.version}`, record, close, marks: own(marks), others: own(others) });
  return h("section", { id: "viewer", "aria-label": "Document" }, content);
}

function Document({ record, marks, others, close }) {
  const { name, version, format } = record;
  const { address } = state;
  const sheet = useRef();
  const [zoomed, setZoomed] = useState(false);
  const [pageInView, setPageInView] = useState(1);
  const finder = useFinder(record);
  const hasPictures = ["pdf", "image"].includes(format);
  const asText = !hasPictures || address.view === "text";
  const loaded = useLoaded(named(asText ? "text" : "shapes", name));

  const fits = (citation) => citation.version === version;
  const pointedAt = [...marks, ...others].find((each) => spanOf(each) === address.at);
  const cited = [pointedAt, ...marks].filter(Boolean);
  const shown = [finder.hit && { ...finder.hit, found: true }, ...cited].filter((each) => each && fits(each));
  const distinct = shown.filter((each, index) => index === shown.findIndex((other) => spanOf(other) === spanOf(each)));

  // A zoom or another view keeps one's place: the cited words if they are in sight, or else the spot on the page.
  const held = useRef(null);
  const last = useRef({});
  const hold = () => void (held.current ??= last.current.scrollTop === sheet.current.scrollTop ? last.current.place : placeIn(sheet.current));
  useLayoutEffect(() => {
    if (!loaded.data) return;
    const asked = address.page && !finder.hit ? { page: Number(address.page), share: 0, within: 0 } : {};
    const place = held.current ?? asked;
    showPlace(sheet.current, place);
    [held.current, last.current] = [null, { place, scrollTop: sheet.current.scrollTop }];
  }, [Boolean(loaded.data), asText, zoomed, state.visits, distinct[0] && spanOf(distinct[0])]);
  useLayoutEffect(finder.clear, [state.visits, cited[0] && spanOf(cited[0])]);

  function goToPage(page) {
    finder.clear();
    change({ document: name, page });
  }
  function view(label, value) {
    const isShown = asText === Boolean(value);
    function show() {
      hold();
      change({ view: value }, { replace: true });
    }
    return button(label, () => isShown || show(), { "aria-pressed": isShown });
  }
  function zoom() {
    hold();
    setZoomed(!zoomed);
  }
  const save = () => attempt("The file was not downloaded", () => download(named("originals", name), lastPart(name)));
  return [
    h("div", { class: "bar" },
      h("h2", { title: name }, lastPart(name)),
      hasPictures && [view("Pages", null), view("Text", "text")],
      !asText && button("Larger", zoom, { "aria-pressed": zoomed }),
      button("Download", save),
      close),
    h("div", { class: "bar" }, record.pages > 0 && h(GoTo, { page: pageInView, total: record.pages, goToPage }), finder.form),
    !cited.every(fits) && h("p", { class: "warning" }, "This file was replaced after it was quoted, so the quote is not highlighted."),
    h("div", { id: "sheet", ref: sheet, class: zoomed ? "zoomed" : "", tabIndex: 0, role: "group", "aria-label": name,
      onScroll: () => setPageInView(topPage(sheet.current)) },
      loaded.data ? h(asText ? Text : Pages, { name, content: loaded.data, marks: distinct }) : waitingFor(loaded, `Opening ${name}…`)),
  ];
}

function GoTo({ page, total, goToPage }) {
  const [typed, setTyped] = useState(null);
  function submit(event) {
    event.preventDefault();
    goToPage(typed ?? page);
    setTyped(null);
  }
  return h("form", { onSubmit: submit },
    "Page ",
    h("input", { type: "number", "aria-label": "Go to page", min: 1, max: total, required: true, value: typed ?? page,
      onInput: (event) => setTyped(event.target.value), onBlur: () => setTyped(null) }),
    ` of ${total}`);
}

// The service finds the words, since a page's picture has none.
function useFinder({ name }) {
  const [{ words, index, total }, setSought] = useState({ words: "", index: 0 });
  const { data, error } = useLoaded(words && withQuery(named("find", name), { words, offset: index, limit: 1 }));
  const found = data?.total ?? total;
  const input = useRef();
  const clear = () => setSought({ words: "", index: 0 });

  function step(by) {
    const typed = input.current.value.trim();
    setSought(typed === words && found ? { words, index: (index + by + found) % found, total: found } : { words: typed, index: 0 });
  }
  function submit(event) {
    event.preventDefault();
    step(1);
  }
  let outcome = "";
  if (error) outcome = "Failed";
  else if (words && found !== undefined) outcome = found ? `${index + 1} of ${found}` : "No match";
  const form = h("form", { class: "find", onSubmit: submit },
    h("input", { ref: input, type: "search", "aria-label": "Find in the document", placeholder: "Find", maxLength: 500,
      onInput: (event) => event.target.value || clear() }),
    h("span", { role: "status" }, outcome),
    quietButton("↑", () => step(-1), { "aria-label": "Previous match" }),
    quietButton("↓", () => step(1), { "aria-label": "Next match" }));
  // The last hit stays while the next is fetched, lest the view jump back to the citation.
  const hit = useRef();
  if (data || !words) hit.current = data?.items[0];
  return { hit: hit.current, form, clear };
}
