"""Runs in vLLM's environment. Puts each schema on stdin through both grammar backends, and prints how many passed."""

import json
import sys

from vllm.sampling_params import SamplingParams, StructuredOutputsParams
from vllm.v1.structured_output.backend_guidance import validate_guidance_grammar
from vllm.v1.structured_output.backend_xgrammar import validate_xgrammar_grammar

schemas = json.load(sys.stdin)
for schema in schemas:
    for validate in (validate_xgrammar_grammar, validate_guidance_grammar):
        validate(SamplingParams(structured_outputs=StructuredOutputsParams(json=schema)))
print(len(schemas))
