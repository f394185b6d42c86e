"""A causal language model in this process, on a CPU or a GPU."""

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from llguidance import LLTokenizer
from llguidance.hf import from_tokenizer
from torch.nn.attention import sdpa_kernel
from transformers import AutoConfig, AutoModelForCausalLM

from pincite.readers import attention
from pincite.readers.branches import Branches, run_model
from pincite.readers.decoding import MAX_GUESSED, ChosenReply, FreeReply, JsonReply, Thoughts, decode
from pincite.readers.hardware import free_memory
from pincite.readers.memory import CacheShape, out_of_memory_as_overflow
from pincite.readers.preambles import Preambles
from pincite.readers.prefixes import Prefix, Prefixes, shared_length
from pincite.readers.reading import OnProgress, Prompt, Reading, Thinking, Usage
from pincite.readers.tokens import ChatTokens
from pincite.readers.weights import load_model
from pincite.readers.window import Method, Overflow, Scaling, Window, rope_parameters

PREFILL_CHUNK = 512


@dataclass(frozen=True, eq=False)
class _Job:
    prompt: Prompt
    ids: list[int]
    allowance: int
    scaling: Scaling
    reply: FreeReply | ChosenReply
    thoughts: Thoughts | None


class EmbeddedReader:
    """Greedy decoding. Up to `cache_bytes` of earlier prompts' keys and values are kept for reuse. Threads take turns.

    With `held` set, every prompt is read under that scaling, whatever its length. That is for measuring.
    """

    def __init__(
        self,
        folder: Path,
        device: str,
        dtype: torch.dtype,
        method: Method = "yarn",
        cache_bytes: int = 2**32,
        model: Any = None,
        note: Callable[[str], None] = lambda _: None,
        eight_bit_cache: bool = False,
        on_converting: OnProgress | None = None,
        thinking: Thinking | None = None,
    ) -> None:
        self._device, self._dtype, self._method = device, dtype, method
        self._config = AutoConfig.from_pretrained(folder)
        self.tokens = ChatTokens(folder)
        self.window = Window.of(self._config)
        self._thinking_tokens = (thinking or Thinking()).kept_free(self.window.longest)
        if self._thinking_tokens and not self.tokens.can_think:
            note("This reader has no token that ends its thoughts, so it answers without thinking.")
            self._thinking_tokens = 0
        self.model = model or load_model(AutoModelForCausalLM, folder, device, dtype, on_converting)
        layers = self._config.get_text_config().num_hidden_layers
        self._maskable = CacheShape.of(self._config).global_layers == layers
        if self._maskable and self.model.config._attn_implementation == "sdpa":
            self.model.set_attn_implementation(attention.NAME)
        self.held: Scaling | None = None
        self.eight_bit_cache = eight_bit_cache
        self.guesses = MAX_GUESSED * self._maskable
        self._owner = ""
        self._scaling = self.window.shipped
        self._prefixes = Prefixes(cache_bytes, note)
        stores = device == "cpu" and cache_bytes and not model
        self._preambles = Preambles(folder, self._config) if stores else None
        self._turn = threading.RLock()

    @property
    def longest(self) -> int:
        return self.window.longest - self._thinking_tokens

    def count(self, prompt: Prompt) -> int:
        return len(self.tokens.of_prompt(prompt, thinking=bool(self._thinking_tokens)))

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        with self._running():
            return self._read(prompts, allowance, on_progress)

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        with self._running():
            return self._odds(prompts, replies)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with self._turn, torch.inference_mode(), sdpa_kernel(attention.KERNELS), out_of_memory_as_overflow():
            try:
                yield
            except RuntimeError:
                self._prefixes.clear()
                raise

    def _read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None) -> list[Reading]:
        started = time.perf_counter()
        jobs = [self._job(prompt, allowance) for prompt in prompts]
        readings: dict[_Job, Reading] = {}
        for wave in self._waves(jobs):
            shared = min(shared_length(wave[0].ids, job.ids[:-1]) for job in wave)
            room = sum(len(job.ids) - shared + job.allowance for job in wave)
            ids = wave[0].ids[:shared]
            state, cached = self._resume(ids, wave[0].scaling, room, self._preamble(wave[0].prompt, ids), on_progress)
            ends = _chunk_ends(len(state.ids), shared)
            # Every pass reads all the weights, so a lone prompt's last chunk goes with its last token.
            state = self._prefill(state, ids, ends if len(wave) > 1 else ends[:-1], on_progress)
            branches = Branches(self.model, state, masked=len(wave) > 1)
            logits = branches.feed({i: job.ids[len(state.ids) :] for i, job in enumerate(wave)})
            if on_progress and len(state.ids) < shared:
                on_progress(shared, shared)
            begun = self._clock()
            decode(branches, [job.thoughts or job.reply for job in wave], logits, self.guesses)
            times = round(begun - started, 3), round((self._clock() - begun) / len(wave), 3)
            self._prefixes.keep(state if len(wave) > 1 else replace(state, ids=wave[0].ids))
            for job in wave:
                reused = cached if job is wave[0] else shared
                output = len(job.reply.tokens) + (job.thoughts.length if job.thoughts else 0)
                usage = Usage(len(job.ids), reused, output, *times, requests=1)
                readings[job] = Reading(self._text(job), job.reply.finished, job.scaling, usage)
        return [readings[job] for job in jobs]

    def _odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        spellings = ((reply, reply.lower(), reply.capitalize()) for reply in replies)
        firsts = [list({self.tokens.of_text(form)[0] for form in forms}) for forms in spellings]
        results = []
        for prompt in prompts:
            ids = self.tokens.of_prompt(prompt)
            state, _ = self._resume(ids[:-1], self._scaling_for(len(ids), 1), 1, self._preamble(prompt, ids[:-1]))
            state = self._prefill(state, ids, _chunk_ends(len(state.ids), len(ids) - 1)[:-1])
            beliefs = Branches(self.model, state, masked=False).feed({0: ids[len(state.ids) :]})[0][0].softmax(0)
            self._prefixes.keep(replace(state, ids=ids))
            results.append([float(beliefs[tokens].sum()) for tokens in firsts])
        return results

    @torch.inference_mode()
    def losses(self, ids: list[int], last: int) -> list[float]:
        """The loss in nats on each of the last tokens, given all before it."""
        shared = len(ids) - last - 1
        state, _ = self._resume(ids[:shared], self._scaling_for(len(ids), 0), last)
        state = self._prefill(state, ids[:shared], _chunk_ends(len(state.ids), shared))
        logits = Branches(self.model, state, masked=False).feed({0: ids[shared:-1]}, every=True)[0]
        targets = torch.tensor(ids[-last:], device=self._device)
        return torch.nn.functional.cross_entropy(logits, targets, reduction="none").tolist()

    def cache_for(self, owner: str) -> None:
        with self._turn:
            if owner != self._owner:
                self._prefixes.clear()
                self._owner = owner

    def scale(self, scaling: Scaling) -> None:
        """Rebuild the rotary table. The weights stay as they are."""
        if scaling == self._scaling:
            return
        config = copy.deepcopy(self._config.get_text_config())
        if scaling.method != self.window.shipped.method:
            head_size = CacheShape.of(config).head_size
            config.rope_parameters = rope_parameters(config.rope_parameters, scaling, head_size)
            config.max_position_embeddings = scaling.window
        for module in list(self.model.modules()):
            if hasattr(module, "rotary_emb"):
                module.rotary_emb = type(module.rotary_emb)(config).to(self._device)
        self._scaling = scaling

    def _job(self, prompt: Prompt, allowance: int) -> _Job:
        ids = self.tokens.of_prompt(prompt, thinking=bool(self._thinking_tokens))
        reply: FreeReply | ChosenReply
        if options := [self.tokens.of_text(choice) for choice in prompt.choices]:
            reply, allowance = ChosenReply(self._stops[0], options), max(map(len, options)) + 1
        elif prompt.schema:
            reply = JsonReply(self._vocabulary, prompt.schema, allowance, ids)
        else:
            reply = FreeReply(self._stops, allowance, ids)
        room = self._thinking_tokens
        thoughts = Thoughts(reply, self.tokens.end_of_thoughts, self._stops, room) if room else None
        return _Job(prompt, ids, allowance + room, self._scaling_for(len(ids), allowance + room), reply, thoughts)

    def _scaling_for(self, tokens: int, allowance: int) -> Scaling:
        return self.held or self.window.choose(tokens, allowance, self._method)

    def _clock(self) -> float:
        if self._device != "cpu":
            torch.accelerator.synchronize(self._device)
        return time.perf_counter()

    def _waves(self, jobs: Sequence[_Job]) -> list[list[_Job]]:
        """Jobs under one scaling whose own words fit a prefill chunk together."""
        waves: list[list[_Job]] = []
        for job in sorted(jobs, key=lambda job: job.scaling.window):
            wave = [*waves[-1], job] if waves and self._maskable and waves[-1][0].scaling == job.scaling else []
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

    def _preamble(self, prompt: Prompt, ids: list[int]) -> int:
        """How many of the prompt's tokens come before its request, if those are worth keeping on disk."""
        if not (prompt.examples and self._preambles and self._preambles.can_keep) or self.eight_bit_cache:
            return 0
        return shared_length(ids, self.tokens.of_prompt(replace(prompt, request="")))

    def _resume(
        self, ids: list[int], scaling: Scaling, room: int, preamble: int = 0, on_progress: OnProgress | None = None
    ) -> tuple[Prefix, int]:
        """A start of `ids` to go on from, with memory for them all and `room` more, and how much of it was cached."""
        self.scale(scaling)
        kind = scaling, self.eight_bit_cache
        state = self._prefixes.take(ids, *kind) or Prefix.empty(self.model.config, *kind)
        if self._preambles and len(state.ids) < preamble:
            state = self._preambles.load(ids[:preamble], scaling) or state
        cached = len(state.ids)
        self._require_memory(len(ids) + room, cached)
        state.reserve(len(ids) + room)
        if self._preambles and cached < preamble:
            state = self._prefill(state, ids, _chunk_ends(cached, preamble), on_progress)
            self._preambles.save(state)
        return state, cached

    def _prefill(self, state: Prefix, ids: list[int], ends: list[int], on_progress: OnProgress | None = None) -> Prefix:
        """Go on through `ids`, with a pass up to each of the ends."""
        done, report = len(state.ids), on_progress or (lambda *_: None)
        report(done, len(ids))
        for end in ends:
            run_model(self.model, ids[done:end], state.cache, done, logits_to_keep=1)
            report(done := end, len(ids))
        return replace(state, ids=ids[:done])

    def _require_memory(self, tokens: int, held: int) -> None:
        shape = CacheShape.of(self._config)
        size = shape.eight_bit_size if self.eight_bit_cache else self._dtype.itemsize
        try:
            shape.require(tokens, size, free_memory(self._device), held=held)
        except Overflow:
            self._prefixes.clear()
            shape.require(tokens, size, free_memory(self._device), held=held)

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        size = max(self._config.get_text_config().vocab_size, len(self.tokens.tokenizer))
        return from_tokenizer(self.tokens.tokenizer, size, list(dict.fromkeys(self._stops)))

    @cached_property
    def _stops(self) -> list[int]:
        declared = self.model.generation_config.eos_token_id
        stops = [*(declared if isinstance(declared, list) else [declared]), self.tokens.tokenizer.eos_token_id]
        return [stop for stop in stops if stop is not None]


def _chunk_ends(start: int, end: int) -> list[int]:
    """Equal chunks, since a very short one wastes a pass through the weights."""
    chunks = math.ceil((end - start) / PREFILL_CHUNK)
    return [start + (end - start) * done // chunks for done in range(1, chunks + 1)]
