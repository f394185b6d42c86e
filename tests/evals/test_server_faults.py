import pytest

from pincite.evals.compare import EXAMPLE, compare
from pincite.evals.grid import grid
from pincite.pipeline import Models, ServerError, Settings
from tests.model_servers import Vllm, standing_in
from tests.standins import HashEmbedder


@pytest.mark.parametrize("evaluate", [lambda *given: compare(EXAMPLE, *given), grid])
def test_a_server_that_returns_junk_is_one_clear_line(evaluate):
    with standing_in(Vllm, faults=[(200, "data: <html>\n\n")] * 50) as server:
        models = Models(Settings(profile="cpu", device="cpu", embedder="hash", checker="reader", server=server.url))
        vars(models).update(embedder=HashEmbedder(), reads=lambda role, text: True)
        with pytest.raises(ServerError, match=r"server .*failed: .* not JSON"):
            evaluate("out", models)
