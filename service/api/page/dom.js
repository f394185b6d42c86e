// Every string becomes a text node here, so a document's words are never markup.
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const gathered = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) gathered.append(child);
  element.replaceChildren(gathered);
  return element;
}

export const $ = (id) => document.getElementById(id);
export const empty = (text) => h("p", { className: "empty" }, text);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export function complain(error) {
  if (error.name === "AbortError") return;
  const dismiss = h("button", { className: "quiet", onclick: () => ($("trouble").hidden = true) }, "Dismiss");
  fill($("trouble"), sentence(error.message), dismiss).hidden = false;
}

// Resolves to whether `act` went through. If it throws, the form stays open and says why.
export function dialog(title, content, verb, act = () => {}) {
  const box = document.querySelector("dialog");
  const failure = h("p", { className: "failed", role: "alert" });
  return new Promise((resolve) => {
    let done = false;
    const onsubmit = async (event) => {
      event.preventDefault();
      if (buttons.inert) return;
      buttons.inert = true;
      fill(failure, h("span", { className: "quiet" }, "Working. This may have to wait for a question."));
      try {
        await act();
        done = true;
        box.close();
      } catch (error) {
        fill(failure, sentence(error.message));
      }
      buttons.inert = false;
    };
    const cancel = h("button", { type: "button", onclick: () => box.close() }, verb ? "Cancel" : "Close");
    const buttons = h("div", { className: "bar" }, cancel, verb && h("button", { className: "primary" }, verb));
    fill(box, h("form", { onsubmit }, h("h2", {}, title), content, failure, buttons));
    box.oncancel = (event) => buttons.inert && event.preventDefault();
    box.onclose = () => resolve(done);
    box.showModal();
  });
}

export const field = (label, input) => h("label", {}, label, input);
