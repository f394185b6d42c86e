"""Through the SDK's own client."""

import asyncio
import os
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from pincite.pipeline import Answer, Library, Playbook
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.core.answer import TableRow
from pincite.service.mcp import create_server
from tests.samples import CONTRACT, lines, pdf
from tests.standins import light_models

NAME = CONTRACT.name
AMENDMENT = b"""Amendment No. 1 to the Supply Agreement

This Amendment is made on 1 June 2025 between Harrowgate Mills Ltd and Quillon Bakeries Inc., and amends the Supply
Agreement dated 3 March 2025.

1. In Section 3.2, "45 days" is replaced with "60 days".
"""
LEASE = pdf(lines("1. The Tenant shall pay the rent."), lines("2. The Tenant shall not keep pets."))


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", models=light_models()) as opened:
        opened.add(CONTRACT)
        opened.add_bytes("amendment.txt", AMENDMENT)
        opened.add_bytes("lease.pdf", LEASE)
        yield opened


@pytest.fixture
def call(library):
    """A tool's result, or its error's text."""

    async def through_the_client(tool, arguments, playbooks):
        async with Client(create_server(library, playbooks)) as client:
            result = await client.call_tool(tool, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda tool, playbooks=(), **arguments: asyncio.run(through_the_client(tool, arguments, playbooks))


def test_the_command_serves_read_only_tools_over_stdio(library, tmp_path):
    arguments = ["-m", "pincite.service", "mcp", "--library", str(tmp_path / "library")]
    Path("pincite.toml").write_text('profile = "cpu"\nembedder = "hash"')

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            quote = {"document": "lease.pdf", "quote": "keep pets"}
            return (await client.list_tools()).tools, await client.call_tool("check_quote", quote)

    tools, checked = asyncio.run(session())
    assert [tool.name for tool in tools] == ["list_documents", "search", "read", "ask", "check_quote", "review_table"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    (place,) = checked.structured_content["places"]
    assert (place["pincite"], place["sentence"]) == ("§2, p. 2", "2. The Tenant shall not keep pets.")


def test_documents_are_listed_in_pages_with_their_amendments(call, monkeypatch):
    monkeypatch.setattr("pincite.service.mcp._LISTED", 2)
    first = call("list_documents")
    (last,) = call("list_documents", offset=first["next_offset"])["documents"]
    assert (len(first["documents"]), first["total"]) == (2, 3)
    assert (last["name"], last["title"], last["amended_by"]) == (NAME, "Supply Agreement", ["amendment.txt"])


def test_search_cites_and_warns_of_an_amendment(call, library):
    found = call("search", query="pay each invoice", documents=[NAME], limit=1)
    (passage,) = found["passages"]
    assert (passage["clause"], passage["quote"]) == ("3.2", library.text(NAME)[passage["start"] : passage["end"]])
    assert found["warnings"] == [f"{NAME} may be amended by amendment.txt."]


@pytest.mark.parametrize("clause", ["4.2", "§ 4.2", "Section 4.2"])
def test_a_clause_is_read_with_its_items(call, clause):
    quote = call("read", document=NAME, clause=clause)["citation"]["quote"]
    assert quote.startswith("4.2 Either party") and quote.endswith("its creditors.")


def test_long_text_comes_in_parts_that_join_up(call, library, monkeypatch):
    monkeypatch.setattr("pincite.service.mcp._CHARACTERS", 1000)
    parts = [call("read", document=NAME)]
    while "next" in parts[-1]:
        parts.append(call("read", document=NAME, **parts[-1]["next"]))
    assert len(parts) > 1
    assert "".join(part["citation"]["quote"] for part in parts) == library.text(NAME)


def test_a_quote_is_placed_or_said_to_be_absent(call):
    (place,) = call("check_quote", document=NAME, quote="“Becomes insolvent”")["places"]
    assert (place["clause"], place["quote"]) == ("4.2(b)", "becomes insolvent")
    assert "Either party may terminate" in place["sentence"]
    absent = call("check_quote", document=NAME, quote="interest at 15% per month")
    assert (absent["found"], "places" in absent) == (False, False)


def test_an_answer_comes_with_its_citations_and_any_note(call, library, monkeypatch):
    def answer(*_):
        library.models.progress.note("Passages are sent elsewhere.")
        return Answer(status="answered", answer="No", citations=(library.document("lease.pdf").cite(0, 13),))

    monkeypatch.setattr(Answerer, "answer", answer)
    answered = call("ask", question="Are pets allowed?")
    assert (answered["status"], answered["answer"], answered["citations"][0]["pincite"]) == (
        "answered",
        "No",
        "§1, p. 1",
    )
    assert answered["warnings"] == ["Passages are sent elsewhere."]


def test_a_question_takes_a_date_and_gives_its_table(call, monkeypatch):
    def answer(_, question):
        rows = TableRow("lease.pdf", counts=False), TableRow(NAME, reason="Unclear.")
        return Answer(status="answered", answer=str(question.day), table=rows)

    monkeypatch.setattr(Answerer, "answer", answer)
    answered = call("ask", question="Which allow pets?", as_of="2024-03-01")
    assert (answered["answer"], [row["counts"] for row in answered["table"]]) == ("2024-03-01", [False, None])


def test_a_question_reports_progress_holds_up_no_other_tool_and_stops_when_cancelled(library, monkeypatch):
    replied, ended, steps = threading.Event(), threading.Event(), []

    def ask(opened, *_, **__):
        try:
            with opened.in_engine():
                opened.models.progress.stage("window", "the contract is short")
                replied.wait(30)  # As for a server.
                opened.models.progress.advance("Reading", 1, 2)
                steps.append("a second reading")
        finally:
            ended.set()

    async def session():
        heard = asyncio.Queue()
        async with Client(create_server(library)) as client:
            told = {"progress_callback": lambda _, __, message: heard.put(message)}
            asked = asyncio.create_task(client.call_tool("ask", {"question": "Pets?"}, **told))
            while "the contract is short" not in await heard.get():
                pass
            asked.cancel()
            found = await client.call_tool("search", {"query": "pets"})
            waiting = not ended.is_set()
            replied.set()
            return found.structured_content["passages"][0]["document"], waiting

    monkeypatch.setattr(Library, "ask", ask)
    monkeypatch.setattr("pincite.service.mcp.calls._PROGRESS_SECONDS", 0.01)
    assert asyncio.run(asyncio.wait_for(session(), 20)) == ("lease.pdf", True)
    assert ended.wait(20) and not steps


def test_a_reviews_table_is_what_was_stored_and_decided(call, library, monkeypatch):
    Path("pets.txt").write_text("Are pets allowed?\nIs there a garden?\n")
    playbook = Playbook.load("pets.txt")
    pets, garden = (item.title for item in playbook.items)
    monkeypatch.setattr(Answerer, "answer", lambda *_: Answer(status="not_found"))
    library.review(playbook, documents=["lease.pdf"], items=[pets])
    library.decide(playbook, "lease.pdf", pets, "correct", by="Ann", value="No", passages=["shall not keep pets"])
    (row,) = call("review_table", [playbook], playbook="pets", documents=["lease.pdf"])["rows"]
    (cell,) = row["cells"]
    assert (cell["answer"], cell["citations"][0]["page"], row["not_reviewed"]) == ("No", 2, [garden])
    assert "Ann" in cell["decided"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("read", {"document": "leese.pdf"}, "did you mean lease.pdf"),
        ("read", {"document": NAME, "clause": "19"}, "has no clause 19; its main clauses are 1, 2"),
        ("read", {"document": NAME, "start": 10**6}, "that range is empty"),
        ("read", {"document": NAME, "clause": "1", "start": 0}, "not both"),
        ("search", {"query": "rent", "document": NAME}, "search has no argument document; it takes query, documents"),
        ("ask", {"question": " "}, "the question is empty"),
        ("review_table", {"playbook": "private.txt"}, "the playbooks are commercial, due-diligence, key-terms, nda"),
        ("review_table", {"playbook": "nda", "documents": ["leese.pdf"]}, "did you mean lease.pdf"),
    ],
)
def test_a_bad_request_is_told_its_cause(call, tool, arguments, cause):
    Path("private.txt").write_text("Who else may read this?")
    assert cause in call(tool, **arguments)
