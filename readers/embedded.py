"""A causal language model in this process, on CPU or CUDA."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache

from pincite.readers.branches import Branches
from pincite.readers.decoding import ChosenReply, FreeReply
from pincite.readers.hardware import free_memory
from pincite.readers.memory import CacheShape
from pincite.readers.prefixes import Prefix, Prefixes, shared_length
from pincite.readers.reading import OnProgress, Prompt, Reading, Usage
from pincite.readers.tokens import ChatTokens
from pincite.readers.window import Method, Overflow, Scaling, Window, rope_parameters

PREFILL_CHUNK = 512
_TAIL = 32


@dataclass(frozen=True, eq=False)
class _Job:
    prompt: Prompt
    ids: list[int]
    allowance: int
    scaling: Scaling
    reply: FreeReply | ChosenReply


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

    @property
    def longest(self) -> int:
        return self.window.longest

    def count(self, prompt: Prompt) -> int:
        return len(self.tokens.of_prompt(prompt))

    @torch.inference_mode()
    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        started, jobs = time.perf_counter(), [self._job(prompt, allowance) for prompt in prompts]
        readings: dict[_Job, Reading] = {}
        for wave in self._waves(jobs):
            shared = min(shared_length(wave[0].ids, job.ids[:-1]) for job in wave)
            if len(wave) == 1:
                shared = max(shared - _TAIL, 0)  # A pass for the last token alone would cost as much as one for many.
            room = sum(len(job.ids) - shared + job.allowance for job in wave)
            state, cached = self._prefill(wave[0].ids[:shared], wave[0].scaling, room, on_progress)
            branches = Branches(self.model, state, several=len(wave) > 1)
            logits = branches.feed({i: job.ids[shared:] for i, job in enumerate(wave)})
            waited = round(time.perf_counter() - started, 3)
            while fed := {i: [token] for i in logits if (token := wave[i].reply.advance(logits[i])) is not None}:
                logits = branches.feed(fed)
            self._prefixes.keep(state if len(wave) > 1 else replace(state, ids=wave[0].ids))
            for job in wave:
                usage = Usage(len(job.ids), cached if job is wave[0] else shared, len(job.reply.tokens), waited)
                readings[job] = Reading(self._text(job), job.reply.finished, job.scaling, usage)
        return [readings[job] for job in jobs]

    @torch.inference_mode()
    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        spellings = ((reply, reply.lower(), reply.capitalize()) for reply in replies)
        firsts = [list({self.tokens.of_text(form)[0] for form in forms}) for forms in spellings]
        results = []
        for ids in map(self.tokens.of_prompt, prompts):
            shared = max(len(ids) - PREFILL_CHUNK, 0)
            state, _ = self._prefill(ids[:shared], self.window.choose(len(ids), 1, self._method), PREFILL_CHUNK, None)
            beliefs = Branches(self.model, state, several=False).feed({0: ids[shared:]})[0].softmax(0)
            results.append([float(beliefs[tokens].sum()) for tokens in firsts])
        return results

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

    def _job(self, prompt: Prompt, allowance: int) -> _Job:
        ids, options = self.tokens.of_prompt(prompt), [self.tokens.of_text(choice) for choice in prompt.choices]
        allowance = max(map(len, options)) + 1 if options else allowance
        reply = ChosenReply(self._stops[0], options) if options else FreeReply(self._stops, allowance)
        return _Job(prompt, ids, allowance, self.window.choose(len(ids), allowance, self._method), reply)

    def _waves(self, jobs: Sequence[_Job]) -> list[list[_Job]]:
        """Jobs under one scaling whose own words fit a prefill chunk together."""
        shape = CacheShape.of(self._config)
        maskable = shape.global_layers == self._config.get_text_config().num_hidden_layers
        waves: list[list[_Job]] = []
        for job in sorted(jobs, key=lambda job: job.scaling.window):
            wave = [*waves[-1], job] if waves and maskable and waves[-1][0].scaling == job.scaling else []
            shared = min((shared_length(job.ids, other.ids[:-1]) for other in wave), default=0)
            if wave and sum(len(other.ids) - shared for other in wave) <= PREFILL_CHUNK:
                waves[-1] = wave
            else:
                waves.append([job])
        return waves

    def _text(self, job: _Job) -> str:
        if isinstance(job.reply, ChosenReply):
            return job.prompt.choices[job.reply.choice]
        return self.tokens.decode(job.reply.tokens).strip()

    def _prefill(
        self, ids: list[int], scaling: Scaling, room: int, on_progress: OnProgress | None
    ) -> tuple[Prefix, int]:
        """The state after `ids`, with memory for `room` more, and how many of them were cached."""
        self.scale(scaling)
        state = self._prefixes.take(ids, scaling) or Prefix(scaling, [], DynamicCache(config=self.model.config))
        cached = len(state.ids)
        self._require_memory(len(ids) + room, cached)
        for start in range(cached, len(ids), PREFILL_CHUNK):
            if on_progress:
                on_progress(start, len(ids))
            chunk = torch.tensor([ids[start : start + PREFILL_CHUNK]], device=self._device)
            self.model(chunk, cache=state.cache, use_cache=True, logits_to_keep=1)
        if on_progress:
            on_progress(len(ids), len(ids))
        return replace(state, ids=ids), cached

    def _require_memory(self, tokens: int, held: int) -> None:
        shape, size = CacheShape.of(self._config), self._dtype.itemsize
        try:
            shape.require(tokens, size, free_memory(self._device), held=held)
        except Overflow:
            self._prefixes.clear()
            shape.require(tokens, size, free_memory(self._device), held=held)

    @cached_property
    def _stops(self) -> list[int]:
        declared = self.model.generation_config.eos_token_id
        stops = [*(declared if isinstance(declared, list) else [declared]), self.tokens.tokenizer.eos_token_id]
        return [stop for stop in stops if stop is not None]
