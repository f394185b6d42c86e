"""Pincite inside LlamaIndex: its readers' documents go in, and a retriever and a query engine come out."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.base.response.schema import Response
from llama_index.core.schema import Document, NodeRelationship, NodeWithScore, QueryBundle, RelatedNodeInfo, TextNode

from pincite.pipeline import Added, Citation, Library
from pincite.pipeline.review.table import STATUS_WORDS

_CITED_BY = ("document", "page", "clause", "heading", "version", "superseded")


def add_documents(library: Library, documents: Iterable[Document], **options: Any) -> list[Added]:
    """Add their text, with the options of `Library.add_bytes`.

    Pieces of one file, such as a PDF's pages, are joined in order, so that a clause is never cut at a page's end.
    A document is named for its file, or else its id, with ".txt" added.
    """
    pieces, names = defaultdict[str, list[str]](list), dict[str, str]()
    for document in documents:
        about = document.metadata
        source = str(about.get("file_path") or about.get("file_name") or document.id_)
        pieces[source].append(document.get_content())
        names[source] = PurePath(source).name if about.get("file_path") else source
    listed, added = list(names.values()), []
    for source, texts in pieces.items():
        name = names[source] if listed.count(names[source]) == 1 else source.lstrip("/")
        data = "\n\n".join(texts).encode(errors="replace")
        added.append(library.add_bytes(f"{name.removesuffix('.txt')}.txt", data, **options))
    return added


class PinciteRetriever(BaseRetriever):
    """Takes the options of `Library.search`. A node's score is the reciprocal of its rank."""

    def __init__(self, library: Library, **options: Any) -> None:
        super().__init__()
        self._library, self._options = library, options

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(self._library.search(query_bundle.query_str, **self._options))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


class PinciteQueryEngine(BaseQueryEngine):
    """Takes the options of `Library.ask`. A response's `metadata` is the whole answer, with its `status`."""

    def __init__(self, library: Library, **options: Any) -> None:
        super().__init__(callback_manager=None)
        self._library, self._options = library, options

    def _query(self, query_bundle: QueryBundle) -> Response:
        answer = self._library.ask(query_bundle.query_str, **self._options)
        said = answer.answer or f"{STATUS_WORDS[answer.status]}. {answer.reason}"
        # A yes or no must not travel on without its conditions.
        said += "".join(f"\n- {each.text}" for each in answer.statements if each.text not in said)
        return Response(said, _nodes(answer.citations), answer.as_dict())

    async def _aquery(self, query_bundle: QueryBundle) -> Response:
        return await asyncio.to_thread(self._query, query_bundle)

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {}


def _nodes(citations: Iterable[Citation]) -> list[NodeWithScore]:
    """Offsets count in `Library.text`."""
    return [
        NodeWithScore(
            node=TextNode(
                id_=f"{each.document}:{each.version}:{each.start}-{each.end}",
                text=each.quote,
                start_char_idx=each.start,
                end_char_idx=each.end,
                # With the pincite and the start, repeated wording is not taken for a duplicate and dropped.
                metadata={key: asdict(each)[key] for key in _CITED_BY} | {"pincite": each.pincite, "start": each.start},
                relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=each.document)},
            ),
            score=1 / rank,
        )
        for rank, each in enumerate(citations, 1)
    ]
