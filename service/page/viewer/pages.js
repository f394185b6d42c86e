// A PDF's pages as pictures, with boxes over the cited words.
import { named, send } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { waitingFor } from "../parts/basics.js";
import { useEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { markClass } from "./text.js";

export function Pages({ name, content: shapes, marks }) {
  const boxes = marks.flatMap((mark) => mark.boxes.map((box) => ({ ...box, mark })));
  return shapes.map((shape, index) => {
    const number = index + 1;
    const highlights = boxes.filter((box) => box.page === number).map((box) =>
      h("div", { class: `highlight ${markClass(box.mark)}`, style: { inset: inset(box, shape.matrix) }, "data-first": box === boxes[0] ? "" : null }));
    return h(Page, { name, number, shape }, highlights);
  });
}

// The matrix takes a PDF's points to shares of the picture, however the page is turned.
function inset({ left, bottom, right, top }, [a, b, c, d, e, f]) {
  const xs = [a * left + c * bottom + e, a * right + c * top + e];
  const ys = [b * left + d * bottom + f, b * right + d * top + f];
  return [Math.min(...ys), 1 - Math.max(...xs), 1 - Math.max(...ys), Math.min(...xs)].map((share) => `${100 * share}%`).join(" ");
}

const loadPicture = async (url, options) => (await send(url, options)).blob();

function Page({ name, number, shape, children }) {
  const frame = useRef();
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const options = { root: frame.current.closest("#sheet"), rootMargin: "600px" };
    const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && setNear(true), options);
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const picture = useLoaded(isNear && named(`pages/${number}`, name), null, { load: loadPicture });
  const src = useMemo(() => picture.data && URL.createObjectURL(picture.data), [picture.data]);
  useEffect(() => () => src && URL.revokeObjectURL(src), [src]);
  return h("div", { class: "leaf", "data-page": number },
    h("div", { ref: frame, class: "page", style: { aspectRatio: `${shape.width} / ${shape.height}` } },
      src ? h("img", { src, alt: `Page ${number}` }) : picture.error && waitingFor(picture),
      children));
}
