import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { get } from "./api.js";
import { state } from "./state.js";

// What the service gives for `url`, as { data, error, retry }. It is fetched again whenever `stamp` changes.
export function useLoaded(url, stamp, { body, load = get } = {}) {
  const request = url && url + JSON.stringify(body);
  const [result, setResult] = useState({});
  const [tries, setTries] = useState(0);
  // A new stamp waits for the reply that is on its way, or a slow one would never arrive while a job runs.
  const held = useRef({}).current;
  if (!held.isLoading) held.stamp = stamp;
  useEffect(() => {
    held.isLoading = Boolean(url);
    if (!url) return undefined;
    const control = new AbortController();
    function settle(outcome) {
      if (control.signal.aborted) return;
      held.isLoading = false;
      setResult({ request, ...outcome });
    }
    load(url, { body, signal: control.signal }).then((data) => settle({ data }), (error) => settle({ error }));
    return () => control.abort();
  }, [request, held.stamp, tries, state.reconnections]);
  const retry = () => {
    setResult({});
    setTries(tries + 1);
  };
  return { ...(result.request === request ? result : {}), retry };
}
