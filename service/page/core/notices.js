// Messages about what the person did. Each has a topic, and goes when the next try on that topic succeeds.
import { state, update } from "./state.js";
import { sentence } from "./words.js";

export function dismiss(topic) {
  const { [topic]: gone, ...notices } = state.notices;
  if (gone) update({ notices });
}

export function inform(topic, text) {
  if (!state.me) return;
  const notice = { text };
  update({ notices: { ...state.notices, [topic]: notice } });
  setTimeout(() => state.notices[topic] === notice && dismiss(topic), 6000);
}

export function complain(topic, error) {
  if (error.name === "AbortError" || error.status === 401) return; // The page asks for a key instead.
  update({ notices: { ...state.notices, [topic]: { text: `${topic}: ${sentence(error.message)}`, failed: true } } });
}

// The topic is the failure's opening words, such as "That was not recorded".
export async function attempt(topic, work) {
  try {
    await work();
    if (state.notices[topic]?.failed) dismiss(topic);
  } catch (error) {
    complain(topic, error);
  }
}
