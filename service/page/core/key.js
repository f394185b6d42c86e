// The key lasts as long as its tab. Open tabs hand it to a new one, and signing out of one signs out of all.
const tabs = new BroadcastChannel("pincite");
const lastSignOut = () => localStorage.getItem("signed-out") ?? "";

// A tab that slept through a sign-out finds its key void.
export const currentKey = () => (sessionStorage.getItem("key-since") === lastSignOut() && sessionStorage.getItem("key")) || "";

export function keepKey(key) {
  sessionStorage.setItem("key", key);
  sessionStorage.setItem("key-since", lastSignOut());
}

// From the link that the service prints when it starts. The key leaves the address at once.
export function takeKeyFromLink() {
  const key = /^#key=([!-~]+)$/.exec(location.hash)?.[1];
  if (!key) return false;
  keepKey(key);
  history.replaceState(null, "", location.pathname);
  return true;
}

export const dropKey = () => sessionStorage.removeItem("key");

export function shareKeys(onKey) {
  tabs.onmessage = ({ data }) => {
    if (data.wanted && currentKey()) offerKey();
    if (data.key && !currentKey()) {
      keepKey(data.key);
      onKey();
    }
  };
  if (!currentKey()) tabs.postMessage({ wanted: true });
}

export const offerKey = () => tabs.postMessage({ key: currentKey() });

// A fresh page, so that nothing of the matter stays in memory or in the address.
function leave() {
  sessionStorage.clear();
  location.replace("/");
}
addEventListener("storage", (event) => event.key === "signed-out" && leave());

export function signOutEverywhere() {
  localStorage.setItem("signed-out", Date.now());
  leave();
}
