// The files that were dropped or chosen, each as { file, folder }.

// As in a folder that the command line adds: hidden files, Word's lock files, and what file managers leave behind.
const isClutter = (name) => /^(\.|~\$|(__macosx|thumbs\.db|desktop\.ini)$)/i.test(name);
const called = (entry, method) => new Promise((resolve, reject) => entry[method](resolve, reject));

async function* filesIn(directory, folder) {
  const reader = directory.createReader();
  const entries = [];
  // A browser hands them over a hundred at a time.
  for (let part = await called(reader, "readEntries"); part.length; part = await called(reader, "readEntries")) entries.push(...part);
  for (const entry of entries.filter(({ name }) => !isClutter(name)).sort((a, b) => a.name.localeCompare(b.name))) {
    if (entry.isDirectory) yield* filesIn(entry, `${folder}/${entry.name}`);
    else yield { file: await called(entry, "file"), folder };
  }
}

export async function dropped({ items }) {
  // The items can be read only while the event lasts.
  const given = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of given) {
    if (!entry?.isDirectory) found.push({ file });
    else for await (const each of filesIn(entry, entry.name)) found.push(each);
  }
  return found;
}

export function chosen({ files }) {
  return [...files]
    .filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isClutter))
    .map((file) => ({ file, folder: file.webkitRelativePath.split("/").slice(0, -1).join("/") }));
}
