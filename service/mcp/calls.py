"""How a tool's call runs: its arguments are checked, it reports progress, and it can be cancelled."""

import sys
import threading
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from itertools import count
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from pincite.pipeline import PinciteError, Progress
from pincite.pipeline.core.answer import Entry
from pincite.readers.callers import Caller, calling_as, require_wanted

Result = dict[str, Any]
_PROGRESS_SECONDS = 2.0


@dataclass
class _Call:
    doing: str = "Working"
    notes: list[str] = field(default_factory=list)


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


class CallProgress(Progress):
    """Tells the call that this thread works for. Work for a cancelled call ends at its next step."""

    def note(self, message: str) -> None:
        """Nobody watches the server's standard error, so notes also go out with the result."""
        print(message, file=sys.stderr)
        if call := _call.get():
            call.notes.append(message)

    def advance(self, task: str, done: int, total: int) -> None:
        _step(f"{task}: {done:,} of {total:,}")

    def stage(self, mode: str, why: str) -> None:
        _step(f"Reading in {mode} mode: {why}")

    def entered(self, entry: Entry) -> None:
        _step(f"Step {entry.id} is done")


class ToolServer(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        closed = {"additionalProperties": False}
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": tool.input_schema | closed}) for tool in tools]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            # The SDK would drop them, and a misspelt filter would then search the whole library.
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} has no argument {' or '.join(unknown)}; it takes {', '.join(known)}")
        _call.set(call := _Call())
        try:
            async with anyio.create_task_group() as tasks:
                if context:
                    tasks.start_soon(_report, context, call)
                result = await super().call_tool(name, arguments, context)
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:  # The SDK tells a tool's error from a crash by its class.
            raise group.exceptions[0] from group.exceptions[0].__cause__
        return result


def in_a_thread(tool: Callable[..., Result]) -> Callable[..., Awaitable[Result]]:
    @wraps(tool)
    async def run(**arguments: Any) -> Result:
        over = threading.Event()
        try:
            with calling_as(Caller(stops=(over,))):
                result = await anyio.to_thread.run_sync(partial(tool, **arguments), abandon_on_cancel=True)
        except PinciteError as error:
            raise ToolError(str(error)) from None
        finally:
            over.set()
        return result | {"warnings": [*(_call.get() or _Call()).notes, *result.get("warnings", ())]}

    return run


def _step(doing: str) -> None:
    require_wanted()
    if call := _call.get():
        call.doing = doing


async def _report(context: Context[Any, Any], call: _Call) -> None:
    """Also while nothing changes, since a client may restart its time limit at each report."""
    for reports in count(1):
        await anyio.sleep(_PROGRESS_SECONDS)
        await context.report_progress(reports, message=call.doing)
