import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise
from random import Random

import pytest
import torch

from pincite.evals.grid import tasks
from pincite.evals.grid.filler import made_up_minutes
from pincite.readers.adaptation.batches import Row, row_for, skipping_positions
from pincite.readers.adaptation.facts import made_up_facts
from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.adaptation.samples import TooLittleText, split
from pincite.readers.adaptation.trainer import Trainer
from pincite.readers.tokens import ChatTokens
from pincite.readers.window import Scaling

TEXTS = [list(islice(made_up_minutes(seed), 90)) for seed in range(12)]
RECIPE = Recipe("base", None, "", "", 2048, 4000, Scaling("yarn", 2.0, 4096), (256, 1024), 40_960, 0.03, 0)


@pytest.fixture(scope="module")
def tokens(small_folder):
    return ChatTokens(small_folder)


def test_documents_are_split_whatever_their_order_and_a_copy_is_in_one_set_only(tokens):
    sets = split([*TEXTS, *TEXTS], tokens, 2000)
    assert sets == split(TEXTS[::-1], tokens, 2000)
    assert sorted([*sets.training, *sets.development, *sets.test]) == sorted(TEXTS)
    with pytest.raises(TooLittleText, match="9,000 tokens"):
        split(TEXTS, tokens, 9000)


def test_positions_rise_and_reach_across_the_window():
    drawn = [skipping_positions(100, 4096, range(10, 100, 10), Random(seed)) for seed in range(50)]
    assert all(a < b for positions in drawn for a, b in pairwise(positions))
    assert {positions[-1] for positions in drawn} == {4095}
    assert all(each[n] == each[n - 1] + 1 for each in drawn for n in range(100) if n % 10)
    assert skipping_positions(100, 0, range(100), Random(0)) == list(range(100))


def test_buckets_get_like_shares_of_sequences_but_not_of_tokens(tokens):
    tallies = {256: Counter(), 1024: Counter()}
    for step in range(100):
        bucket, row = row_for(step, TEXTS, tokens, RECIPE)
        tallies[bucket] += row.tally
        assert len(row.ids) <= 1024
        assert max(row.positions) < (256 if bucket == 256 else 4096)
    short, long = tallies.values()
    assert 0.6 < short["sequences"] / long["sequences"] < 1.6
    assert long["input_tokens"] > 2.5 * short["input_tokens"] > 2.5 * short["supervised_tokens"]


def test_only_answers_are_supervised_and_they_stand_in_the_text(tokens):
    row = next(row for _, row in (row_for(n, TEXTS, tokens, RECIPE) for n in range(9)) if max(row.branches) > 2)
    text = tokens.decode([i for i, branch in zip(row.ids, row.branches, strict=True) if not branch])
    answers = [
        tokens.decode(
            [i for i, *rest in zip(row.ids, row.branches, row.weights, strict=True) if rest[0] == n and rest[1]]
        )
        for n in range(max(row.branches) + 1)
    ]
    assert answers[0] == ""
    firsts = [figure[0] for answer in answers if (figure := re.search(r"\d[\d,]*\d", answer))]
    assert len(firsts) >= len(answers) / 2
    assert all(figure in text for figure in firsts)


def test_filler_stands_for_what_was_skipped_and_evidence_only_for_itself(tokens):
    rows = (row_for(n, TEXTS, tokens, RECIPE) for n in range(20))
    row = next(row for bucket, row in rows if bucket == 1024 and any(row.branches) and max(row.positions) > 3000)
    text_length = row.branches.count(0)
    assert sum(row.stands_for[:text_length]) == pytest.approx(row.positions[text_length - 1] + 1)
    filler = tokens.decode([i for i, count in zip(row.ids, row.stands_for, strict=True) if count > 1])
    assert (len(filler) > 500, re.search(r"\d", filler)) == (True, None)
    bias = row.bias("cpu", torch.float32)[-1]
    assert (float(bias.max().exp()), float(bias[0])) == (pytest.approx(max(row.stands_for)), 0)


def test_training_has_none_of_the_grids_wording():
    def runs(sentences):
        return {run for each in sentences for run in zip(*(each.split()[n:] for n in range(3)), strict=False)}

    ours = runs(
        s for fact in islice(made_up_facts(Random(0)), 600) for s in (*fact.provisions, fact.question, fact.answer)
    )
    assert not ours & runs(
        s for probe in tasks.make_probes(tasks.TASKS, 20, 0) for s in (*probe.evidence, probe.question)
    )


def test_packed_sequences_and_questions_do_not_see_each_other(tiny):
    trainer = Trainer(tiny(max_position_embeddings=2048), "cpu", RECIPE)

    def loss(neighbour, other_question, text=(1, 2, 3)):
        row = Row()
        row.add(neighbour, range(3), 0, 0, 0, 0)
        row.add(text, range(3), 1, 0, 0, 0)
        row.add(other_question, range(3, 6), 1, 1, 0, 0)
        row.add([7, 8, 9], range(3, 6), 1, 2, 2, 1)
        with torch.no_grad():
            return float(trainer.loss(row))

    assert loss([4, 5, 6], [4, 5, 6]) == pytest.approx(loss([40, 50, 60], [44, 55, 66]), abs=1e-5)
    assert loss([4, 5, 6], [4, 5, 6]) != pytest.approx(loss([4, 5, 6], [4, 5, 6], (10, 20, 30)), abs=1e-3)


def test_a_real_model_learns(small_folder, tokens):
    recipe = replace(RECIPE, native=8192, scaling=Scaling("yarn", 2.0, 16_384), buckets=(256,), budget=1024)
    trainer = Trainer(small_folder, "cpu", recipe)
    row = next(row for _, row in (row_for(n, TEXTS, tokens, recipe) for n in range(9)) if any(row.branches))
    first, *_, last = (trainer.step(number, row) for number in (1, 2, 3))
    assert last < 0.8 * first
