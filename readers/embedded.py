"""A causal language model in this process, on CPU or CUDA."""

import copy
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache

from pincite.readers.hardware import free_memory
from pincite.readers.memory import WORKSPACE_BYTES, CacheShape
from pincite.readers.prefixes import Prefix, Prefixes
from pincite.readers.reading import OnProgress, Prompt, Reading, Usage
from pincite.readers.tokens import ChatTokens
from pincite.readers.window import Method, Overflow, Scaling, Window, rope_parameters

PREFILL_CHUNK = 512


class EmbeddedReader:
    """Greedy decoding. Up to `cache_bytes` of earlier prompts' keys and values are kept for reuse."""

    def __init__(
        self, folder: Path, device: str, dtype: torch.dtype, method: Method = "yarn", cache_bytes: int = 2**32
    ) -> None:
        self._device, self._dtype, self._method = device, dtype, method
        self._config = AutoConfig.from_pretrained(folder)
        self.tokens = ChatTokens(folder)
        self.window = Window.of(self._config)
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
        self.model = model.to(device).eval()
        self._scaling = self.window.shipped
        self._prefixes = Prefixes(cache_bytes)

    def count(self, prompt: Prompt) -> int:
        return len(self.tokens.of_prompt(prompt))

    @torch.inference_mode()
    def read(
        self,
        prompt: Prompt,
        allowance: int,
        choices: Sequence[str] = (),
        on_progress: OnProgress | None = None,
    ) -> Reading:
        options = [self.tokens.of_text(choice) for choice in choices]
        allowance = max(map(len, options)) + 1 if options else allowance
        ids = self.tokens.of_prompt(prompt)
        started = time.perf_counter()
        state, logits, cached = self._prefill(ids, allowance, on_progress)
        waited = round(time.perf_counter() - started, 3)
        if options:
            chosen, written = self._choose(state, logits, options)
            text, finished = choices[chosen], True
        else:
            reply, finished = self._write(state, logits, allowance)
            text, written = self.tokens.decode(reply).strip(), len(reply)
        self._prefixes.keep(state)
        return Reading(text, finished, state.scaling, Usage(len(ids), cached, written, waited))

    @torch.inference_mode()
    def odds(self, prompt: Prompt, replies: Sequence[str]) -> list[float]:
        """The probability that the reply starts as each of these does, in either case."""
        beliefs = self._prefill(self.tokens.of_prompt(prompt), 1, None)[1].softmax(0)
        firsts = (
            {self.tokens.of_text(form)[0] for form in (reply, reply.lower(), reply.capitalize())} for reply in replies
        )
        return [float(beliefs[list(ids)].sum()) for ids in firsts]

    def scale(self, scaling: Scaling) -> None:
        """Rebuild the rotary table. The weights stay as they are."""
        if scaling == self._scaling:
            return
        config = copy.deepcopy(self._config.get_text_config())
        if scaling != self.window.shipped:
            head_size = CacheShape.of(config).head_size
            config.rope_parameters = rope_parameters(config.rope_parameters, scaling, head_size)
            config.max_position_embeddings = scaling.window
        for module in list(self.model.modules()):
            if hasattr(module, "rotary_emb"):
                module.rotary_emb = type(module.rotary_emb)(config).to(self._device)
        self._scaling = scaling

    def _prefill(
        self, ids: list[int], allowance: int, on_progress: OnProgress | None
    ) -> tuple[Prefix, torch.Tensor, int]:
        """The state and the logits after the prompt, and how many of its tokens were cached."""
        scaling = self.window.choose(len(ids), allowance, self._method)
        self.scale(scaling)
        state = self._prefixes.take(ids[:-1], scaling) or Prefix(scaling, [], DynamicCache(config=self.model.config))
        cached = len(state.ids)
        self._require_memory(len(ids) + allowance, cached)
        for start in range(cached, len(ids), PREFILL_CHUNK):
            if on_progress:
                on_progress(start, len(ids))
            logits = self._step(state, ids[start : start + PREFILL_CHUNK])
        if on_progress:
            on_progress(len(ids), len(ids))
        return state, logits, cached

    def _require_memory(self, tokens: int, held: int) -> None:
        shape, size = CacheShape.of(self._config), self._dtype.itemsize
        needed = shape.bytes(tokens, size) - shape.bytes(held, size) + WORKSPACE_BYTES
        if needed > free_memory(self._device):
            self._prefixes.clear()
        if needed > (free := free_memory(self._device)):
            raise Overflow(
                f"{tokens:,} tokens need {needed / 2**30:.1f} GiB for the key-value cache and"
                f" workspace, but {free / 2**30:.1f} GiB are free"
            )

    def _step(self, state: Prefix, ids: list[int]) -> torch.Tensor:
        inputs = torch.tensor([ids], device=self._device)
        output = self.model(inputs, cache=state.cache, use_cache=True, logits_to_keep=1)
        state.ids += ids
        logits: torch.Tensor = output.logits[0, -1].float()
        return logits

    @cached_property
    def _stops(self) -> list[int]:
        declared = self.model.generation_config.eos_token_id
        stops = [*(declared if isinstance(declared, list) else [declared]), self.tokens.tokenizer.eos_token_id]
        return [stop for stop in stops if stop is not None]

    def _write(self, state: Prefix, logits: torch.Tensor, allowance: int) -> tuple[list[int], bool]:
        reply: list[int] = []
        while (token := int(logits.argmax())) not in self._stops:
            if len(reply) == allowance:
                return reply, False
            reply.append(token)
            logits = self._step(state, [token])
        return reply, True

    def _choose(self, state: Prefix, logits: torch.Tensor, options: list[list[int]]) -> tuple[int, int]:
        """Decode only tokens that lead to an option, and stop once one option is left."""
        left = {(*option, self._stops[0]): index for index, option in reversed(list(enumerate(options)))}
        depth = 0
        while True:
            token = max((option[depth] for option in left), key=lambda candidate: float(logits[candidate]))
            left = {option: index for option, index in left.items() if option[depth] == token}
            depth += 1
            if len(left) == 1:
                return next(iter(left.values())), depth
            logits = self._step(state, [token])
