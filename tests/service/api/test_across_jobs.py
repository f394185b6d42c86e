"""A question across contracts as a job."""

import threading

from tests.capable import answered, capable_models
from tests.contracts import lease
from tests.service.calls import finished, until, upload

ORDER = {"kind": "ask", "question": "Which allow pets?"}


def test_it_counts_its_contracts_can_be_cancelled_and_goes_on_from_its_readings(serve):
    models, may_go_on = capable_models(), threading.Event()
    reader = models.reader

    def reply(request):
        if "In elm" in request:
            may_go_on.wait(30)
        return answered("Yes", "Pets are welcome")

    pets = {"name": "pets", "question": "Are pets allowed?", "type": "yes/no"}
    reader.plans(columns=[pets], conditions=[{"column": "pets", "test": "yes"}], result="count")
    reader.replies(reply)
    api = serve(models)
    for name in ("Ash", "Box", "Elm", "Fir"):
        upload(api, f"{name.lower()}.txt", lease(name, "Pets are welcome."))
    first = api.post("/jobs", json=ORDER).json()
    until(lambda: len(reader.requests()) == 3)
    assert [api.get(f"/jobs/{first['id']}").json()[key] for key in ("state", "done", "total")] == ["running", 2, 4]
    api.post(f"/jobs/{first['id']}/cancel")
    may_go_on.set()
    second = finished(api, api.post("/jobs", json=ORDER).json())
    assert (second["state"], second["done"], len(reader.requests())) == ("done", 4, 4)
    assert api.get(f"/answers/{second['id']}").json()["answer"]["answer"] == "4"
    assert api.get(f"/answers/{first['id']}").status_code == 404
