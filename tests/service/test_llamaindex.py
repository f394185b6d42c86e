import asyncio
from pathlib import Path

from llama_index.core import Document, SimpleDirectoryReader

from pincite.service.llamaindex import PinciteQueryEngine, PinciteRetriever, add_documents
from tests.samples import CONTRACT


def test_a_readers_documents_are_answered_with_their_offsets(library):
    Path("supply.txt").write_bytes(CONTRACT.read_bytes())
    (added,) = add_documents(library, SimpleDirectoryReader(input_files=["supply.txt"]).load_data())
    engine = PinciteQueryEngine(library)
    response = engine.query("Which law governs this agreement?")
    (source,) = response.source_nodes
    assert ("Nevada" in str(response), source.metadata["clause"], source.node.ref_doc_id) == (True, "6.2", added.name)
    assert library.text(added.name)[source.node.start_char_idx : source.node.end_char_idx] == source.text
    assert str(asyncio.run(engine.aquery("Who looks after the giraffes?"))).startswith(("Not found.", "Needs review."))


def test_pages_are_joined_and_repeated_text_keeps_its_own_offsets(library):
    pages = [Document(text="Rent is due monthly.", metadata={"file_path": f"/{folder}/a.pdf"}) for folder in "xxy"]
    assert [each.name for each in add_documents(library, pages)] == ["x/a.pdf.txt", "y/a.pdf.txt"]
    nodes = PinciteRetriever(library, documents=["x/a.pdf.txt"]).retrieve("rent")
    assert sorted(each.node.start_char_idx for each in nodes) == [0, 22]
