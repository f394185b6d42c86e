"""Many clients against a service that this starts on loopback, then a kill and a restart.

Usage: python -m pincite.evals.soak [SECONDS [CLIENTS [OPTIONS OF SERVE...]]]
"""

import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random
from statistics import median

import httpx

from pincite.evals.grid.filler import made_up_minutes
from pincite.evals.own_service import MATTER, own_service


class _Load:
    def __init__(self, client: httpx.Client) -> None:
        self._client, self.kept, self.killed = client, dict[str, str](), False
        self.deleted: list[str] = []
        self.timings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)

    def act(self, number: int) -> None:
        random, own = Random(number), list[str]()
        for turn in range(100_000):
            kind = random.choice(["upload", "search", "search", "ask", "health", "delete" if own else "upload"])
            try:
                started = time.perf_counter()
                reply = self._send(kind, f"{number}-{turn}.txt", own)
            except httpx.TransportError:
                if self.killed:
                    return
                raise
            self.timings[kind].append((reply.status_code, time.perf_counter() - started))
            time.sleep(random.uniform(0, 1))

    def _send(self, kind: str, name: str, own: list[str]) -> httpx.Response:
        if kind == "upload":
            text = "\n\n".join([name, *islice(made_up_minutes(len(self.timings[kind])), 12), "The fee is $40."])
            if (reply := self._client.post(f"{MATTER}/documents", files={"file": (name, text)})).is_success:
                self.kept[name] = text
                own.append(name)
        elif kind == "delete":
            text = self.kept.pop(name := own.pop())  # If the kill comes now, either outcome is right.
            if (reply := self._client.delete(f"{MATTER}/documents/{name}")).is_success:
                self.deleted.append(name)
            else:
                self.kept[name] = text
        elif kind == "health":
            reply = self._client.get("/health")
        else:
            reply = self._client.post(
                f"{MATTER}/{kind}", json={"query" if kind == "search" else "question": "What is the fee?"}
            )
        return reply


def main(seconds: str = "120", clients: str = "32", *options: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        with own_service(folder, options) as (client, process), ThreadPoolExecutor(int(clients)) as pool:
            if not any(client.get("/ready").is_success or time.sleep(1) for _ in range(1_800)):  # type: ignore[func-returns-value]
                raise SystemExit(client.get("/ready").text)
            load = _Load(client)
            acting = [pool.submit(load.act, number) for number in range(int(clients))]
            time.sleep(float(seconds))
            load.killed = True
            process.kill()
            for each in acting:
                each.result()
        with own_service(folder, options) as (client, _):
            lost = [n for n, text in load.kept.items() if client.get(f"{MATTER}/text/{n}").json().get("text") != text]
            back = [name for name in load.deleted if client.get(f"{MATTER}/text/{name}").status_code != 404]
    for kind, timings in sorted(load.timings.items()):
        served = [took for status, took in timings if status < 400] or [0.0]
        statuses = json.dumps(Counter(status for status, _ in timings), sort_keys=True)
        print(f"{kind}: {statuses}, median {median(served):.2f} s, slowest {max(served):.2f} s")
    print(f"After the kill, {len(lost)} of {len(load.kept)} uploads are lost.")
    print(f"{len(back)} of {len(load.deleted)} deletions are undone.")
    return not (lost or back or any(status >= 500 for each in load.timings.values() for status, _ in each))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
