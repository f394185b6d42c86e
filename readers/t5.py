"""A T5-style model as the checker."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.activations import NewGELUActivation
from transformers.modeling_outputs import BaseModelOutput

from pincite.readers.checker import REPLY_TOKENS
from pincite.readers.eight_bits import cores_left_to_the_products
from pincite.readers.memory import out_of_memory_as_overflow
from pincite.readers.reading import OnProgress
from pincite.readers.tokens import without_control_tokens
from pincite.readers.weights import load_model
from pincite.readers.window import Overflow

_LONGEST_INPUT = 2048  # T5's positions are relative, and Flan-T5 was tuned on inputs this long.


class T5Judge:
    def __init__(self, folder: Path, device: str, dtype: torch.dtype, on_converting: OnProgress | None = None) -> None:
        tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._plain = without_control_tokens(tokenizer)
        self._end = tokenizer.eos_token_id
        self._tokenizer = tokenizer
        self._turn = threading.Lock()  # A pass changes the number of threads for the whole process.
        self._model = load_model(AutoModelForSeq2SeqLM, folder, device, dtype, on_converting)
        for module in self._model.modules():
            if isinstance(getattr(module, "act", None), NewGELUActivation):
                module.act = torch.nn.GELU("tanh")  # The same function in one pass, not eight.

    @out_of_memory_as_overflow()
    @torch.inference_mode()
    def odds(self, requests: Sequence[str], replies: Sequence[str]) -> list[list[float]]:
        firsts = [
            list({self._ids(form)[0] for form in (reply, reply.lower(), reply.capitalize())}) for reply in replies
        ]
        start = torch.tensor([[self._model.config.decoder_start_token_id]], device=self._model.device)
        results = []
        for inputs in self._inputs(requests):
            starts = start.expand(len(inputs["attention_mask"]), 1)
            with self._turn, cores_left_to_the_products():
                beliefs = (
                    self._model(**inputs, decoder_input_ids=starts, use_cache=False).logits[:, 0].float().softmax(-1)
                )
            results += [[float(belief[ids].sum()) for ids in firsts] for belief in beliefs]
        return results

    @out_of_memory_as_overflow()
    @torch.inference_mode()
    def write(self, requests: Sequence[str]) -> list[str | None]:
        replies = []
        for inputs in self._inputs(requests):
            with self._turn, cores_left_to_the_products():
                written = self._model.generate(**inputs, max_new_tokens=REPLY_TOKENS, do_sample=False)
            for ids in written:
                replies.append(self._tokenizer.decode(ids, skip_special_tokens=True) if self._end in ids else None)
        return replies

    def _ids(self, text: str) -> list[int]:
        return list(self._plain.encode(text, add_special_tokens=False).ids)

    def _inputs(self, requests: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Encoded one by one, since padding costs as much as text; decoded together."""
        for first in range(0, len(requests), 8):
            states = []
            for request in requests[first : first + 8]:
                ids = [*self._ids(request), self._end]
                if len(ids) > _LONGEST_INPUT:
                    raise Overflow(
                        f"a passage and its question have {len(ids):,} tokens; the checker reads {_LONGEST_INPUT:,}"
                    )
                states.append(self._model.encoder(torch.tensor([ids], device=self._model.device))[0][0])
            masks = [state.new_ones(len(state), dtype=torch.long) for state in states]
            yield {
                "encoder_outputs": BaseModelOutput(pad_sequence(states, batch_first=True)),
                "attention_mask": pad_sequence(masks, batch_first=True),
            }
