// A review's mark-up of one contract, saved as the files to send.
import { get, save, withQuery } from "../core/api.js";
import { dismiss, inform } from "../core/notices.js";
import { sentence } from "../core/words.js";

export async function saveMarkup(reviewUrl, name, party) {
  inform("markup", `Marking up ${name}…`);
  try {
    const { files, notes } = await get(withQuery(`${reviewUrl}/markups/${encodeURIComponent(name)}`, { party }));
    for (const file of files) save(new Blob([Uint8Array.from(atob(file.content), (each) => each.charCodeAt(0))]), file.name.split("/").at(-1));
    inform("markup", [`Read the mark-up of ${name} before you send it.`, ...notes.map(sentence)].join(" "));
  } catch (error) {
    dismiss("markup");
    throw error;
  }
}
