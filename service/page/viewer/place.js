// Where the reader is in the viewer's sheet. A place is a `share` of the way down a `page`, which stands so far
// `within` the sheet's height; or, with no page, the first highlight.
const EYE_LINE = 0.3;

const leavesOf = (sheet) => [...sheet.querySelectorAll("[data-page]")];

function leafInView(sheet) {
  const { top, height } = sheet.getBoundingClientRect();
  return leavesOf(sheet).find((each) => each.getBoundingClientRect().bottom > top + height * (EYE_LINE + 0.01));
}

export const topPage = (sheet) => Number(leafInView(sheet)?.dataset.page ?? 1);

export function placeIn(sheet) {
  const [frame, cited, leaf] = [sheet.getBoundingClientRect(), sheet.querySelector("[data-first]")?.getBoundingClientRect(), leafInView(sheet)];
  if (!leaf || (cited && cited.bottom > frame.top && cited.top < frame.bottom)) return {};
  const { top, height } = leaf.getBoundingClientRect();
  return { page: Number(leaf.dataset.page), share: (frame.top + EYE_LINE * frame.height - top) / height };
}

// Only the sheet moves. scrollIntoView would also move the panes around it.
export function showPlace(sheet, { page, share = 0, within = EYE_LINE }) {
  // The text has no leaf for a page without words.
  const target = (page && leavesOf(sheet).find((each) => Number(each.dataset.page) >= page)) || sheet.querySelector("[data-first]");
  if (!target) return;
  const [frame, box] = [sheet.getBoundingClientRect(), target.getBoundingClientRect()];
  sheet.scrollBy(box.left - frame.left - frame.width / 10, box.top + share * box.height - frame.top - within * frame.height);
}
