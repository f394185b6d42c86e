"""Deciding sentences as an answer: with their lead-ins, the rest of their list, and the conditions beside them."""

from collections.abc import Sequence

from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.retrieval.clauses import referred_to, surroundings

REPLY_CHARACTERS = 1_500  # What a person takes in as one answer.
CITED_CHARACTERS = 3_500  # What the checker can read at once.
CONDITIONS_CHARACTERS = 1_000


def with_context(picked: Sequence[Evidence], material: Material, room: int, to_quote: bool = False) -> list[Evidence]:
    """In reading order. All that were picked, and others as far as there is room.

    What is `to_quote` keeps to their own headings, and takes in the clauses that the first of them cites.
    """
    taken = list(picked)
    topics = {each.passage.topic for each in picked}
    leads = {start for each in picked for start, _ in each.passage.leads}

    def is_kept(each: Evidence) -> bool:
        in_its_list = each.passage.leads or any(each.passage.start <= start < each.passage.end for start in leads)
        return not to_quote or each.passage.topic in topics or bool(in_its_list)

    for clause in referred_to(picked[0]) if to_quote else ():
        if length_of(more := list(dict.fromkeys([*taken, *clause]))) <= room:
            taken = more
    shown = set(filter(is_kept, material.sentences))
    for each in dict.fromkeys(near for pick in picked for near in surroundings(pick)):
        if each in shown and each not in taken and length_of([*taken, each]) <= room:
            taken.append(each)
    return list(Material.of(taken, material.documents).sentences)


def length_of(evidence: Sequence[Evidence]) -> int:
    return sum(len(each.own_words) + 1 for each in evidence)
