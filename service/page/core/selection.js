// The selected documents. They stand in the address, one on each line, and a whole folder as its name with a slash.
import { change } from "./address.js";
import { state } from "./state.js";

// "a/b/c.pdf" lies in "a/" and "a/b/".
export const foldersOf = (name) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1));

let last = {};

// A set of names. It is the same object until the selection or the documents change.
export function selected() {
  const [given, { documents }] = [state.address.in ?? "", state.live];
  if (last.given !== given || last.documents !== documents) {
    const entries = new Set(given.split("\n"));
    const names = documents.map(({ name }) => name).filter((name) => [name, ...foldersOf(name)].some((each) => entries.has(each)));
    last = { given, documents, names: new Set(names) };
  }
  return last.names;
}

export function setSelected(names, isSelected) {
  const wanted = new Set(selected());
  for (const name of names) wanted[isSelected ? "add" : "delete"](name);
  const partial = new Set(state.live.documents.flatMap(({ name }) => (wanted.has(name) ? [] : foldersOf(name))));
  const entries = [...wanted].map((name) => foldersOf(name).find((folder) => !partial.has(folder)) ?? name);
  change({ in: [...new Set(entries)].join("\n") }, { replace: true });
}

export const clearSelection = () => change({ in: null }, { replace: true });
