"""Stock LlamaIndex with Pincite's embedder and reader: its splitter, vector index and question prompt."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pincite.pipeline import Answer, Document, Models, PinciteError, Span
from pincite.pipeline.core.question import Question
from pincite.pipeline.models.hub import model_folder
from pincite.readers.reading import Prompt, Reader

try:
    from llama_index import core
    from llama_index.core.node_parser import SentenceSplitter
    from llama_index.core.prompts.default_prompts import DEFAULT_TEXT_QA_PROMPT
    from llama_index.core.vector_stores import FilterOperator, MetadataFilter, MetadataFilters
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding
except ImportError:
    raise PinciteError('the baseline needs LlamaIndex: install Pincite as pip install ".[llamaindex]"') from None

CHUNK_TOKENS = 128  # Its default of 1,024 is past most embedders' windows, and does worse.
REPLY_TOKENS = 32
_DEPTH, _READ = 40, 2
_NOT_FOUND = "not found"


def stock_embedder(models: Models) -> Any:
    return HuggingFaceEmbedding(str(model_folder(models.name("embedder"), models.progress)), device=models.device)


def stock_index(texts: Mapping[str, str], embedder: Any) -> Any:
    documents = [
        core.Document(text=text, metadata={"name": name}, excluded_embed_metadata_keys=["name"])
        for name, text in texts.items()
    ]
    splitter = SentenceSplitter(chunk_size=CHUNK_TOKENS, chunk_overlap=CHUNK_TOKENS // 5)
    return core.VectorStoreIndex.from_documents(documents, embed_model=embedder, transformations=[splitter])


def stock_search(index: Any, query: str, scope: Sequence[str]) -> list[Any]:
    among = MetadataFilter(key="name", value=list(scope), operator=FilterOperator.IN)
    retriever = index.as_retriever(similarity_top_k=_DEPTH, filters=MetadataFilters(filters=[among]) if scope else None)
    return [hit.node for hit in retriever.retrieve(query)]


def stock_request(question: Question, nodes: Sequence[Any]) -> str:
    choices = f" Reply with one of: {', '.join(question.choices)}." if question.choices else ""
    asked = (
        f"{question.text}{choices} Keep the answer to a few words. Should the context not tell, reply: {_NOT_FOUND}."
    )
    return DEFAULT_TEXT_QA_PROMPT.format(context_str="\n\n".join(node.text for node in nodes), query_str=asked)


class Baseline:
    """It answers from its best two chunks, and those are its citations."""

    def __init__(self, documents: Mapping[str, Document], models: Models) -> None:
        self._documents = documents
        self._index = stock_index({name: each.text for name, each in documents.items()}, stock_embedder(models))

    def answer(self, question: Question, scope: Sequence[str], reader: Reader) -> Answer:
        nodes = [node for node in stock_search(self._index, question.text, scope) if node.start_char_idx is not None]
        spans = tuple(Span(node.metadata["name"], node.start_char_idx, node.end_char_idx) for node in nodes)
        prompt = Prompt("You are a helpful AI assistant.", stock_request(question, nodes[:_READ]))
        (reading,), shown = reader.read([prompt], REPLY_TOKENS), spans[:_READ]
        absent = _NOT_FOUND in reading.text.lower()
        chosen = next(
            (each for each in question.choices if re.match(rf"(?i)\W*{re.escape(each)}(?!\w)", reading.text)),
            reading.text,
        )
        return Answer(
            question=question.text,
            status="not_found" if absent else "answered",
            answer=None if absent else chosen,
            citations=() if absent else tuple(self._documents[s.document].cite(s.start, s.end) for s in shown),
            retrieved=spans,
            shown=shown,
            usage=reading.usage,
        )
