import base64
import io
from pathlib import Path

import docx

from pincite.pipeline.drafts import prompts
from tests.capable import SUPPORTED, capable_models
from tests.pipeline.drafts.drafts import CONTRACT
from tests.samples import read
from tests.service.calls import run_job, upload
from tests.service.stand_ins import stand_in_models


def test_documents_of_the_matter_are_compared_and_no_file_of_the_machine(api):
    upload(api, "v1.txt", CONTRACT)
    upload(api, "v2.txt", CONTRACT.replace("$1,500", "$1,800"))
    pair = {"old": "v1.txt", "new": "v2.txt"}
    comparison = api.get("/comparison", params=pair | {"lines": True}).json()
    assert comparison["values"][0]["new"] == {"text": "$1,800", "value": "1800", "unit": "USD"}
    assert [line["change"] for line in comparison["lines"] if line["kind"] != "same"] == [1]
    assert "$1,800" in read("docx", api.get("/comparison/export", params=pair).content).text
    Path("own.txt").write_text(CONTRACT)
    assert api.get("/comparison", params=pair | {"old": str(Path("own.txt").resolve())}).status_code == 404
    assert "name a second draft" in api.get("/comparison", params={"old": "v1.txt"}).json()["error"]["message"]


def compared(api, **options):
    upload(api, "v1.txt", CONTRACT)
    upload(api, "v2.txt", CONTRACT.replace("$1,500", "$1,800"))
    return api.get("/comparison", params={"old": "v1.txt", "new": "v2.txt"} | options).json()


def test_the_reader_explains_only_when_asked(serve):
    models, said = capable_models(), {"sentence": "The Fees rise to $1,800.", "favours": "them"}
    models.reader.scripts |= {prompts.EXPLAINING: [said], prompts.CHECKING_A_SENTENCE: [SUPPORTED]}
    api = serve(models)
    assert compared(api)["changes"][0]["effect"] is None
    (change,) = compared(api, explain=True, party="Birch Foods")["changes"]
    assert (change["effect"], change["favours"]) == (said["sentence"], "them")


def test_a_small_reader_does_not_explain(serve):
    comparison = compared(serve(stand_in_models()), explain=True)
    assert comparison["changes"][0]["effect"] is None and "too small" in comparison["warnings"][0]


def test_a_mark_up_waits_for_its_review(api):
    upload(api, "v1.txt", CONTRACT)
    assert api.get("/reviews/nda/markups/v1.txt").status_code == 409
    run_job(api, kind="review", playbook="nda", first_pass=True)
    (file,) = api.get("/reviews/nda/markups/v1.txt").json()["files"]
    assert file["name"] == "v1.txt.proposals.docx"
    assert docx.Document(io.BytesIO(base64.b64decode(file["content"]))).tables[0].cell(0, 2).text == "Proposed wording"
