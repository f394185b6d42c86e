"""Pincite's interfaces: the command line, the HTTP API and its page, MCP, and LlamaIndex."""
