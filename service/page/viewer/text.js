// A document's text with its clause numbers, and what the reviewer has selected in it.
import { useMemo } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";

const BREAK = /(\n\s*\n|\n(?=\W{0,3}\w{1,4}[.)]))/;

// The API counts code points, and JavaScript counts halves of some.
const points = (text) => Array.from(text);

export function markClass(mark) {
  if (mark.found) return "found";
  return mark.superseded ? "superseded" : "";
}

// A leaf for each page, or one for all, each with its paragraphs.
function leavesOf({ text, clauses, pages }) {
  const letters = points(text);
  const starts = pages.length ? [{ ...pages[0], start: 0 }, ...pages.slice(1)] : [{ start: 0 }];
  const waiting = [...clauses].sort((a, b) => b.start - a.start);
  return starts.map(({ number, start }, index) => {
    const paragraphs = [];
    let end = start;
    letters.slice(start, starts[index + 1]?.start).join("").split(BREAK).forEach((words, place) => {
      const paragraph = { words, start: end, end: (end += points(words).length) };
      if (place % 2 || !words.trim()) return;
      while (waiting.at(-1)?.start < end) {
        const clause = waiting.pop();
        paragraph.clause ??= clause.number;
      }
      paragraphs.push({ ...paragraph, unmarked: draw(paragraph, words) });
    });
    return { number, paragraphs };
  });
}

const draw = ({ start, clause }, content) => h("p", { key: start, "data-start": start, "data-clause": clause }, content);

function marked(paragraph, marks) {
  const { start, end, words, unmarked } = paragraph;
  const inside = marks.filter((each) => each.start < end && each.end > start);
  if (!inside.length) return unmarked; // Preact leaves the very same element alone, and so a selection in it.
  const edges = [...new Set([start, end, ...inside.flatMap((each) => [Math.max(each.start, start), Math.min(each.end, end)])])];
  edges.sort((a, b) => a - b);
  const letters = points(words);
  return draw(paragraph, edges.slice(1).map((right, index) => {
    const left = edges[index];
    const piece = letters.slice(left - start, right - start).join("");
    const mark = inside.find((each) => each.start <= left && right <= each.end);
    return mark ? h("mark", { class: markClass(mark), "data-first": mark === marks[0] ? "" : null }, piece) : piece;
  }));
}

export function Text({ content, marks }) {
  const leaves = useMemo(() => leavesOf(content), [content]);
  return h("div", { id: "text", "data-document": content.name, "data-version": content.version },
    leaves.map(({ number, paragraphs }) =>
      h("div", { class: "leaf", "data-page": number }, h("div", { class: "text" }, paragraphs.map((each) => marked(each, marks))))));
}

// As a citation without its pincite, or null.
export function selectedPassage() {
  const [selection, text] = [getSelection(), document.getElementById("text")];
  if (selection.isCollapsed || !text) return null;
  const range = selection.getRangeAt(0);
  const touched = [...text.querySelectorAll("p")].filter((each) => range.intersectsNode(each));
  if (!touched.length) return null;
  const offset = (paragraph, node, at, isStart) => {
    const before = new Range();
    before.selectNodeContents(paragraph);
    if (paragraph.contains(node)) before.setEnd(node, at);
    else if (isStart) before.collapse(true);
    return Number(paragraph.dataset.start) + points(before.toString()).length;
  };
  const start = offset(touched[0], range.startContainer, range.startOffset, true);
  const end = offset(touched.at(-1), range.endContainer, range.endOffset, false);
  return start < end ? { ...text.dataset, start, end, quote: selection.toString() } : null;
}
