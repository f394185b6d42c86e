// One's place: #matter/screen?playbook=...&row=...&item=...&document=...
// It stands after the "#", so no name of a document reaches a proxy's log.
import { state, update } from "./state.js";

function parse(hash) {
  const [path, query] = hash.slice(1).split("?");
  const [matter, screen] = path.split("/");
  return { ...Object.fromEntries(new URLSearchParams(query)), matter, screen: screen || "ask" };
}

export function link({ matter = state.address.matter, screen = state.address.screen, ...rest }) {
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#${matter}/${screen}${query && `?${query}`}`;
}

const lastPlaces = new Map();
export const lastPlaceOn = (screen) => lastPlaces.get(`${state.address.matter}/${screen}`) ?? { screen };

export function readAddress() {
  const address = parse(location.hash);
  const otherMatter = address.matter !== state.address.matter;
  lastPlaces.set(`${address.matter}/${address.screen}`, address);
  update({ address, visits: state.visits + 1, ...(otherMatter && { ticked: [], unstored: null, dialog: null }) });
}

// `replace` is for small steps, which Back should pass over.
export function go(place, { replace = false } = {}) {
  const hash = link(place);
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  readAddress();
}

export const change = (parts, options) => go({ ...state.address, ...parts }, options);

export const NO_DOCUMENT = { document: null, at: null, page: null };
export const spanOf = (citation) => `${citation.start}-${citation.end}`;
export const showPassage = (citation) => change({ document: citation.document, at: spanOf(citation), page: null });
