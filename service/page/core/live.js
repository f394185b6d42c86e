// Keeps the page in step with the service: who one is, the matters, and the open matter's lists.
import { go } from "./address.js";
import { all, get, send, within } from "./api.js";
import { currentKey } from "./key.js";
import { inform } from "./notices.js";
import { onUpdate, state, update } from "./state.js";
import { oneAtATime, pause } from "./turns.js";
import { sentence } from "./words.js";

const SECONDS = 1;
const SECONDS_WHILE_ASKING = 0.4;
const SECONDS_WHILE_HIDDEN = 10;
const ROUNDS_UNTIL_READY_CHECK = 30;
const inTurn = oneAtATime();
let modelsReady = false;

const isAwaited = ({ key, error, unstored }) => key === state.me?.key && !error && !unstored;

function updateIfChanged(changes) {
  if (Object.entries(changes).some(([name, value]) => JSON.stringify(state[name]) !== JSON.stringify(value))) update(changes);
}

async function loadAccess() {
  const key = currentKey();
  const [me, listed] = await Promise.all([get("/api/me"), all("/api/matters")]);
  if (key !== currentKey()) return;
  const matters = listed.map((each) => each.name);
  updateIfChanged({ me, matters, signInReason: "" });
  if (!state.address.matter && matters.length) go({ matter: matters[0] }, { replace: true });
}

// It has been withdrawn or removed, so none of its words may stay on screen. The admin's dialogs hold none.
function leaveMatter(matter) {
  if (state.live?.matter !== matter) return updateIfChanged({ live: null });
  return update({ live: null, room: {}, notices: {}, ...(state.address.screen !== "admin" && { dialog: null }) });
}

async function loadMatter() {
  const { matter } = state.address;
  if (!state.matters.includes(matter)) return leaveMatter(matter);
  const changes = await get(within("changes", matter));
  if (state.live?.matter === matter && state.live.changes.matter !== changes.matter) leaveMatter(matter);
  const old = state.live?.matter === matter ? state.live : {};
  if (JSON.stringify(old.changes) === JSON.stringify(changes)) return;
  const fresh = (list, load) => (old.changes?.[list] === changes[list] ? old[list] : load(within(list, matter)));
  const latest = async (url) => (await get(url)).items;
  const lists = [fresh("documents", all), fresh("playbooks", all), fresh("jobs", latest), fresh("questions", get)];
  const [documents, playbooks, jobs, questions] = await Promise.all(lists);
  if (!state.me) return;
  update({ live: { matter, changes, documents, playbooks, jobs, questions } });
  for (const before of (old.questions ?? []).filter(isAwaited)) {
    const isWatched = state.address.screen === "ask" && state.address.answer === before.id;
    const isOver = !questions.some((each) => each.id === before.id && isAwaited(each));
    if (isOver && !isWatched && !before.isStopped) inform("answer", `“${before.asked.question}” has ended. Its outcome is under Ask.`);
  }
}

async function modelTrouble() {
  if (modelsReady) return "";
  const error = await send("/ready").then(() => null, (failure) => failure);
  modelsReady = !error;
  return error ? `${sentence(error.message)} Questions will wait for that.` : "";
}

// Never fails: trouble is shown, and the next round tries again.
export const refresh = ({ access = false } = {}) => inTurn(async () => {
  try {
    if (access || !state.me) await loadAccess();
    await loadMatter().catch((error) => {
      if (error.status !== 404) throw error;
      return loadAccess().then(loadMatter); // The matter, or the grant of it, has gone.
    });
    const connection = await modelTrouble();
    if (state.connection !== connection) update({ connection, reconnections: state.reconnections + 1 });
  } catch (error) {
    modelsReady = false;
    updateIfChanged({ connection: error.status === 401 ? "" : `${sentence(error.message)} Trying again.` });
  }
});

export async function keepInStep() {
  let { matter } = state.address;
  onUpdate(() => {
    if (matter === state.address.matter) return;
    matter = state.address.matter;
    refresh({ access: true });
  });
  document.addEventListener("visibilitychange", () => !document.hidden && state.me && refresh({ access: true }));
  for (let round = 0; ; round += 1) {
    modelsReady &&= round % ROUNDS_UNTIL_READY_CHECK > 0;
    if (state.me !== null) await refresh({ access: round % 2 === 0 });
    const seconds = state.live?.questions.some(isAwaited) ? SECONDS_WHILE_ASKING : SECONDS;
    await pause(document.hidden ? SECONDS_WHILE_HIDDEN : seconds);
  }
}
