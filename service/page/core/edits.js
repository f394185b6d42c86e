// A playbook's unsaved edits outlast a reload, or a look at another screen. They are null until something is changed.
import { state } from "./state.js";

const ownSlots = () => `edits ${JSON.stringify(state.me.key)} `;
const slotOf = (playbook) => ownSlots() + JSON.stringify([state.live.changes.matter, playbook]);

export const storedEdits = (playbook) => JSON.parse(sessionStorage.getItem(slotOf(playbook)));

export function storeFor(playbook) {
  const slot = slotOf(playbook);
  return (draft) => (draft ? sessionStorage.setItem(slot, JSON.stringify(draft)) : sessionStorage.removeItem(slot));
}

export const unsavedTitles = () =>
  Object.entries(sessionStorage).filter(([slot]) => slot.startsWith(ownSlots())).map(([, draft]) => JSON.parse(draft).title || "a new playbook");
