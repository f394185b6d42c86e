// The matter's documents as folders of contracts, each with its later papers.
import { foldersOf } from "../core/selection.js";

export const ORDERS = [["name", "By name"], ["title", "By title"], ["newest", "Newest first"], ["oldest", "Oldest first"]];
const { compare } = new Intl.Collator("en", { numeric: true });
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Those without a title or a date come last.
function comparer(order) {
  const key = { name: ({ record }) => record.name, title: ({ record }) => record.title }[order] ?? (({ day }) => day);
  const direction = order === "newest" ? -1 : 1;
  return (a, b) => !key(a) - !key(b) || direction * compare(key(a) ?? "", key(b) ?? "") || compare(a.record.name, b.record.name);
}

// A paper that matches without its contract stands by itself.
function entriesOf(documents, contracts, filter) {
  const sought = plain(filter).split(/\s+/).filter(Boolean);
  function matches({ name, title, parties, date, status, tags }) {
    const said = sought.length ? plain([name, title, ...parties, date, status, ...tags].join(" ")) : "";
    return sought.every((word) => said.includes(word));
  }
  const matching = documents.filter(matches);
  const [records, known] = [new Map(documents.map((each) => [each.name, each])), new Map(contracts.map((each) => [each.document, each]))];
  const papersOf = ({ name }) => (known.get(name)?.later ?? []).map((each) => records.get(each)).filter((each) => each && !known.has(each.name));
  const nested = new Set(matching.flatMap(papersOf));
  return matching.filter((record) => !nested.has(record)).map((record) => ({ record, day: known.get(record.name)?.day, papers: papersOf(record) }));
}

// A folder is { path, folders, entries, names }, and its `names` are those of all the documents shown below it.
export function treeOf(documents, contracts, filter, order) {
  const folder = (path) => ({ path, folders: [], entries: [], names: [] });
  const byPath = new Map([["", folder("")]]);
  for (const entry of entriesOf(documents, contracts, filter).sort(comparer(order))) {
    const names = [entry.record, ...entry.papers].map(({ name }) => name);
    let parent = byPath.get("");
    parent.names.push(...names);
    for (const path of foldersOf(entry.record.name)) {
      if (!byPath.has(path)) parent.folders.push(byPath.set(path, folder(path)).get(path));
      parent = byPath.get(path);
      parent.names.push(...names);
    }
    parent.entries.push(entry);
  }
  for (const each of byPath.values()) each.folders.sort((a, b) => compare(a.path, b.path));
  return byPath.get("");
}

// The lines of the list, from the top. `isOpen` is asked about a folder and its parent.
export function* linesOf(parent, isOpen, depth = 0) {
  for (const folder of parent.folders) {
    const open = isOpen(folder, parent);
    yield { folder, open, depth };
    if (open) yield* linesOf(folder, isOpen, depth + 1);
  }
  for (const { record, papers } of parent.entries) {
    yield { record, papers, depth };
    for (const paper of papers) yield { record: paper, papers: [], depth: depth + 1, contract: record.name };
  }
}
