"""The task, for models that are trained to follow an instruction, such as Qwen's. Their default is web search."""

TASK = "Given a question about a contract or another long document, retrieve the passages that answer it"
