"""Answers the calls of tools and retrievers in a replay.

LangChain is given a copy of the tool in which only the real work is replaced. So it still checks the arguments, tells
its callbacks, and provides the config that `interrupt()` needs.
"""

import copy
import functools
from typing import Any

from ...control.answers import Shape, answer_to, async_answer_to
from ...record.calls import CallRecord
from ...seam.unseen import unseen
from ...session import Session

WORK = {"tool": ("_run", "_arun"), "retriever": ("_get_relevant_documents", "_aget_relevant_documents")}


def stand_in_for(original: Any, session: Session, call: CallRecord) -> Any:
    if not session.call_waits.is_replay:
        return original
    work, async_work = (getattr(original, name) for name in WORK[call.kind])
    shape: Shape = functools.partial(_as_returned, original, call)

    @functools.wraps(work)
    def replay(*args: Any, **kwargs: Any) -> Any:
        with unseen:
            answer = answer_to(session.call_waits, call, shape)
            return answer.give() if answer else work(*args, **kwargs)

    @functools.wraps(async_work)
    async def async_replay(*args: Any, **kwargs: Any) -> Any:
        with unseen:
            answer = await async_answer_to(session.call_waits, call, shape)
            return answer.give() if answer else await async_work(*args, **kwargs)

    stand_in = copy.copy(original)
    vars(stand_in).update(zip(WORK[call.kind], (replay, async_replay), strict=True))
    return stand_in


def _as_returned(original: Any, call: CallRecord, output: Any) -> Any:
    """What the tool's own function must return for its caller to get `output`."""
    if type(output).__name__ == "ToolMessage" and call.tool_call_id:
        output.tool_call_id = call.tool_call_id
    return (output, None) if getattr(original, "response_format", None) == "content_and_artifact" else output
