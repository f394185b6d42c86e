"""A reader with LoRA weights, and the steps that train them."""

import math
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from transformers import AutoModelForCausalLM

from pincite.readers.adaptation.batches import Row
from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.hardware import best_dtype
from pincite.readers.memory import CacheShape
from pincite.readers.window import rope_parameters

Weights = dict[str, torch.Tensor]
_WARM_UP = 0.05  # Of the steps.
_KEPT_ACTIVATIONS = 8e7  # Layers x width x tokens. Past this they are computed again rather than kept.


class Trainer:
    """`reader` answers with the weights as they stand, under the recipe's scaling."""

    def __init__(self, folder: Path, device: str, recipe: Recipe) -> None:
        self._recipe, self._device = recipe, device
        torch.manual_seed(recipe.seed)
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype="auto", use_kernels=False)
        self._stored_type, dtype = model.dtype, best_dtype(device)
        for parameter in model.parameters():  # Not its buffers: the rotary table must stay in float32.
            parameter.data = parameter.data.to(device, dtype)
        self._model = model.to(device).eval()
        self.reader = EmbeddedReader(folder, device, dtype, cache_bytes=2**50, model=model)
        self.reader.held = recipe.scaling
        text = model.config.get_text_config()
        if text.num_hidden_layers * text.hidden_size * recipe.buckets[-1] > _KEPT_ACTIVATIONS:
            model.activation_checkpointing_enable()
        lora = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear")
        self._adapted: Any = get_peft_model(model, lora).eval()
        self._trained = [each for each in model.parameters() if each.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained, recipe.learning_rate, weight_decay=0)

    def step(self, number: int, row: Row) -> float:
        """Returns the loss."""
        self.reader.scale(self._recipe.scaling)
        for group in self._optimizer.param_groups:
            group["lr"] = self._recipe.learning_rate * _schedule(number / self._recipe.steps)
        self._model.train()
        try:
            (loss := self.loss(row)).backward()  # type: ignore[no-untyped-call]
        finally:
            self._model.eval()
        torch.nn.utils.clip_grad_norm_(self._trained, 1)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach())

    def loss(self, row: Row) -> torch.Tensor:
        ids, positions, weights = (
            torch.tensor(each, device=self._device) for each in (row.ids, row.positions, row.weights)
        )
        supervised = weights.nonzero()[:, 0]
        logits = self._model(
            ids[None],
            position_ids=positions[None],
            attention_mask=row.bias(self._device, self._model.dtype)[None, None],
            logits_to_keep=supervised - 1,
            use_cache=False,
        ).logits[0]
        losses = torch.nn.functional.cross_entropy(logits.float(), ids[supervised], reduction="none")
        return losses @ weights[supervised] / weights.sum().clamp(min=1)

    @property
    def weights(self) -> Weights:
        return {
            name: each.detach().to("cpu", copy=True) for name, each in get_peft_model_state_dict(self._adapted).items()
        }

    @weights.setter
    def weights(self, weights: Weights) -> None:
        set_peft_model_state_dict(self._adapted, weights)

    @property
    def optimizer_state(self) -> dict[str, Any]:
        return self._optimizer.state_dict()

    @optimizer_state.setter
    def optimizer_state(self, state: dict[str, Any]) -> None:
        self._optimizer.load_state_dict(state)

    def save(self, folder: Path) -> None:
        """A whole model, whose own configuration has the scaling, so that any loader runs it so. Training ends here."""
        model, scaling = self._adapted.merge_and_unload().to(self._stored_type), self._recipe.scaling
        text = model.config.get_text_config()
        text.rope_parameters = rope_parameters(text.rope_parameters, scaling, CacheShape.of(text).head_size)
        text.max_position_embeddings = scaling.window
        model.save_pretrained(folder)
        self.reader.tokens.tokenizer.save_pretrained(folder)


def _schedule(done: float) -> float:
    """A linear warm-up, and a cosine down to a tenth."""
    return min(done / _WARM_UP, 0.55 + 0.45 * math.cos(math.pi * done))
