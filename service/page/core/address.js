// One's place: #matter/screen?playbook=...&row=...&item=...&document=...
// It stands after the "#", so no name of a document reaches a proxy's log.
import { state, update } from "./state.js";

function parse(hash) {
  const [path, query] = hash.slice(1).split("?");
  const [matter, screen] = path.split("/");
  return { ...Object.fromEntries(new URLSearchParams(query)), matter, screen: screen || "ask" };
}

// The selected documents, `in`, stay selected throughout their matter.
export function link({ matter = state.address.matter, screen = state.address.screen, ...rest }) {
  const parts = { ...(matter === state.address.matter && { in: state.address.in }), ...rest };
  const query = new URLSearchParams(Object.entries(parts).filter(([, value]) => value)).toString();
  return `#${matter}/${screen}${query && `?${query}`}`;
}

const lastPlaces = new Map();
export const lastPlaceOn = (screen) => ({ ...lastPlaces.get(`${state.address.matter}/${screen}`), screen, in: state.address.in });

export function readAddress(isVisit = true) {
  const address = parse(location.hash);
  const otherMatter = address.matter !== state.address.matter;
  lastPlaces.set(`${address.matter}/${address.screen}`, address);
  update({ address, visits: state.visits + Number(isVisit), ...(otherMatter && { room: {}, dialog: null }) });
}

// `replace` is for small steps, which Back should pass over.
export function go(place, { replace = false } = {}) {
  const hash = link(place);
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  readAddress(!replace);
}

export const change = (parts, options) => go({ ...state.address, ...parts }, options);

export const NO_DOCUMENT = { document: null, at: null, page: null };
export const spanOf = (citation) => `${citation.start}-${citation.end}`;
export const showPassage = (citation) => change({ document: citation.document, at: spanOf(citation), page: null });
