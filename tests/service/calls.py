import io
import time
import zipfile


def upload(api, name, content, path="/documents", headers=None, **fields):
    return api.post(path, files={"file": (name, content)}, data=fields, headers=headers)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def finished(api, job, base="", headers=None):
    deadline = time.monotonic() + 120
    while job["state"] in ("queued", "running"):
        assert time.monotonic() < deadline, job
        time.sleep(0.05)
        job = api.get(f"{base}/jobs/{job['id']}", headers=headers).json()
    return job


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run_job(api, **order):
    return finished(api, api.post("/jobs", json=order).raise_for_status().json())


def bearer(key):
    return {"Authorization": f"Bearer {key}"}
