// All that the screens share. Any update draws the page again.
export const state = {
  me: undefined, // The key's name, role and matters. Null when a key is needed.
  signInReason: "",
  matters: [],
  address: {},
  visits: 0, // Counts the moves that Back can undo, and those to where the page already is.
  live: null, // The open matter's { matter, changes, documents, playbooks, jobs, questions }.
  connection: "", // What is wrong with the service, if anything.
  reconnections: 0,
  room: {}, // How the list of documents is arranged: its { filter, order, toggled } folders.
  uploads: [],
  notices: {},
  dialog: null,
};

const listeners = [];
export const onUpdate = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

const ROLES = ["reader", "reviewer", "admin"];
export const may = (role) => ROLES.indexOf(state.me?.role) >= ROLES.indexOf(role);
