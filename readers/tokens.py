"""Prompts to token ids, so that a control token inside a document stays text."""

import json
import re
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer

from pincite.readers.reading import Prompt

_SLOT = "\ue000{}\ue000"
_OPENING, _CLOSING = "<think>", "</think>"


def without_control_tokens(tokenizer: Any) -> Tokenizer:
    """The same vocabulary, but "<|im_end|>" and "<think>" are spelled out like any other text."""
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    if spec["model"]["type"] == "Unigram":  # It would find them again among its own pieces.
        for added in spec["added_tokens"]:
            if added["id"] < len(spec["model"]["vocab"]):
                spec["model"]["vocab"][added["id"]][0] += "\ue000"
    spec |= {"added_tokens": [], "truncation": None, "padding": None}
    return Tokenizer.from_str(json.dumps(spec))


class ChatTokens:
    def __init__(self, folder: Path) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        if not self.tokenizer.chat_template:
            raise ValueError("it has no chat template; a reader must be an instruction-tuned model")
        self._plain = without_control_tokens(self.tokenizer)
        self.can_think = _CLOSING in self.tokenizer.get_added_vocab()
        self.end_of_thoughts: list[int] = self.tokenizer.encode(f"{_CLOSING}\n\n", add_special_tokens=False)

    def of_text(self, text: str) -> list[int]:
        return list(self._plain.encode(text, add_special_tokens=False).ids)

    def starts(self, text: str) -> list[int]:
        """The offset of each token."""
        return [start for start, _ in self._plain.encode(text, add_special_tokens=False).offsets]

    def of_prompt(self, prompt: Prompt, thinking: bool = False) -> list[int]:
        """The template is rendered around slots, and only the template may hold control tokens.

        The prompt ends inside the model's thoughts if it is `thinking`, and otherwise never does.
        """
        messages = prompt.messages()
        slots = [message | {"content": _SLOT.format(i)} for i, message in enumerate(messages)]
        rendered = self.tokenizer.apply_chat_template(
            slots, tokenize=False, add_generation_prompt=True, enable_thinking=thinking
        )
        if thinking != rendered.rstrip().endswith(_OPENING):
            rendered += f"{_OPENING}\n" if thinking else f"{_CLOSING}\n\n"
        ids: list[int] = []
        for position, part in enumerate(re.split(_SLOT.format(r"(\d+)"), rendered)):
            if position % 2:
                ids += self.of_text(messages[int(part)]["content"])
            else:
                ids += self.tokenizer.encode(part, add_special_tokens=False)
        return ids

    def decode(self, ids: list[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False))
