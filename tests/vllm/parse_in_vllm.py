"""Runs in vLLM's environment. Prints the fields of its chat request, and each command line on stdin as it parses it."""

import json
import sys

from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.utils.argparse_utils import FlexibleArgumentParser

parser, serve = FlexibleArgumentParser(), ServeSubcommand()
serve.subparser_init(parser.add_subparsers(dest="subparser"))
parsed = [parser.parse_args(words) for words in json.load(sys.stdin)]
for arguments in parsed:
    serve.validate(arguments)
print(json.dumps([list(ChatCompletionRequest.model_fields), list(map(vars, parsed))], default=str))
