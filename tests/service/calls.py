import time


def upload(api, name, content, path="/documents", headers=None, **fields):
    return api.post(path, files={"file": (name, content)}, data=fields, headers=headers)


def finished(api, job, base="", headers=None):
    while job["state"] in ("queued", "running"):
        time.sleep(0.05)
        job = api.get(f"{base}/jobs/{job['id']}", headers=headers).json()
    return job


def run_job(api, **order):
    return finished(api, api.post("/jobs", json=order).raise_for_status().json())


def bearer(key):
    return {"Authorization": f"Bearer {key}"}
