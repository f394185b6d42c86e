// A review's mark-up of one contract, saved as the files to send.
import { get, saveFile, withQuery } from "../core/api.js";
import { dismiss } from "../core/notices.js";
import { state, update } from "../core/state.js";
import { sentence } from "../core/words.js";

// It stays until it is dismissed: the reader may take minutes, and the notes must be read.
const say = (text) => update({ notices: { ...state.notices, markup: { text } } });

export async function saveMarkup(reviewUrl, name, party) {
  if (!name) throw new Error("choose a cell of the contract that you want marked up");
  say(`Marking up ${name}…`);
  const url = withQuery(`${reviewUrl}/markups/${encodeURIComponent(name)}`, { party });
  const { files, notes } = await get(url).finally(() => dismiss("markup"));
  for (const file of files) {
    saveFile(new Blob([Uint8Array.from(atob(file.content), (each) => each.charCodeAt(0))]), file.name.split("/").at(-1));
  }
  say([`Read the mark-up of ${name} before you send it.`, ...notes.map(sentence)].join(" "));
}
