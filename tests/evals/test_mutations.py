from pincite.evals.mutations import measure
from pincite.pipeline import Library
from pincite.pipeline.answering import prompts
from tests.capable import answered, capable_models
from tests.contracts import SERVICES


def test_each_stored_answer_is_changed_once_and_put_through_the_checks():
    with Library(None, models=capable_models()) as library:
        library.add_bytes("msa.txt", SERVICES.encode())
        reader = library.models.reader
        reader.replies(answered("30 business days", "may terminate", said="The Customer may give 30 business days."))
        answers = [library.ask("What notice?")] * 4
        reader.scripts[prompts.CHECKING] = lambda request: {"supported": "may not give" not in request}
        assert measure(library, answers) == {
            "figure": {"code": 1},
            "unit": {"code": 1},
            "party": {"nothing": 1},
            "negation": {"reader": 1},
            "all": {"code": 2, "nothing": 1, "reader": 1},
        }
