"""Answers a model's calls in a replay, in the methods with which each model's class does its real work."""

import functools
import json
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from importlib import import_module
from typing import Any

from ... import probe
from ...control.answers import Answer, Shape, answer_to, async_answer_to
from ...control.call_waits import CallWaits
from ...protocol import Refusal
from ...record.calls import CallRecord, open_call
from ...seam.internals import Original
from ...seam.unseen import unseen
from ...values.rebuild import subclasses_of
from ..patching import wrap

# LangChain compares a class's methods with those of these, to learn what it can do.
BASES = ("BaseChatModel", "BaseLLM")


def wrap_loaded_models() -> None:
    """Called for each call, since a program may import or define a model's class at any time."""
    hooks: dict[str, Callable[[Original], Original]] = {
        "_generate": _on_generate,
        "_agenerate": _on_async_generate,
        "_stream": functools.partial(_on_stream, _as_chunks),
        "_astream": functools.partial(_on_async_stream, _as_chunks),
        "_stream_chat_model_events": functools.partial(_on_stream, _as_events),
        "_astream_chat_model_events": functools.partial(_on_async_stream, _as_events),
    }
    models = subclasses_of(sys.modules["langchain_core.language_models.base"].BaseLanguageModel)
    # A mixin that is no model may hold the methods too.
    for cls in {base for model in models for base in model.__mro__ if base.__name__ not in BASES}:
        for name in hooks.keys() & vars(cls).keys():
            wrap(cls, name, hooks[name])


def _due() -> tuple[CallWaits, CallRecord] | None:
    """The model's call that is about to do its work. One of these methods may call another."""
    call, session = open_call(), probe.connected()
    return (session.call_waits, call) if session and call and call.kind == "model" and not call.was_asked else None


def _is_chat(model: object) -> bool:
    return any(base.__name__ == "BaseChatModel" for base in type(model).__mro__)


def _on_generate(original: Original) -> Original:
    def generate(model: Any, *args: Any, **kwargs: Any) -> Any:
        with unseen:
            if not (due := _due()):
                return original(model, *args, **kwargs)
            answers = [answer_to(due[0], call, _shape_for(model)) for call in (due[1], *due[1].others_in_batch)]
            live = None if all(answers) else original(model, *_unanswered(answers, args), **kwargs)
            return _result(model, answers, live)

    return generate


def _on_async_generate(original: Original) -> Original:
    async def generate(model: Any, *args: Any, **kwargs: Any) -> Any:
        with unseen:
            if not (due := _due()):
                return await original(model, *args, **kwargs)
            answers = [
                await async_answer_to(due[0], call, _shape_for(model)) for call in (due[1], *due[1].others_in_batch)
            ]
            live = None if all(answers) else await original(model, *_unanswered(answers, args), **kwargs)
            return _result(model, answers, live)

    return generate


def _unanswered(answers: list[Answer | None], args: tuple[Any, ...]) -> tuple[Any, ...]:
    if not any(answers):
        return args
    return [prompt for prompt, answer in zip(args[0], answers, strict=True) if not answer], *args[1:]


def _result(model: object, answers: list[Answer | None], live: Any) -> Any:
    if not any(answers):
        return live
    outputs = import_module("langchain_core.outputs")
    if _is_chat(model):
        return outputs.ChatResult(generations=[outputs.ChatGeneration(message=each.give()) for each in answers if each])
    fresh = iter(live.generations if live else ())
    generations = [[outputs.Generation(text=answer.give())] if answer else next(fresh) for answer in answers]
    return outputs.LLMResult(generations=generations)


def _on_stream(pieces_of: Callable[[Any], list[Any]], original: Original) -> Original:
    def replay(due: tuple[CallWaits, CallRecord], model: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        with unseen:
            answer = answer_to(*due, _shape_for(model))
            yield from pieces_of(answer.give()) if answer else original(model, *args, **kwargs)

    def stream(*args: Any, **kwargs: Any) -> Any:
        with unseen:
            return replay(due, *args, **kwargs) if (due := _due()) else original(*args, **kwargs)

    return stream


def _on_async_stream(pieces_of: Callable[[Any], list[Any]], original: Original) -> Original:
    async def replay(due: tuple[CallWaits, CallRecord], model: Any, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        with unseen:
            if answer := await async_answer_to(*due, _shape_for(model)):
                for piece in pieces_of(answer.give()):
                    yield piece
            else:
                async for piece in original(model, *args, **kwargs):
                    yield piece

    def stream(*args: Any, **kwargs: Any) -> Any:
        with unseen:
            return replay(due, *args, **kwargs) if (due := _due()) else original(*args, **kwargs)

    return stream


def _shape_for(model: object) -> Shape:
    return _as_message if _is_chat(model) else _as_text


def _as_message(output: object) -> Any:
    messages = import_module("langchain_core.messages")
    if isinstance(output, str):
        return messages.AIMessage(output)
    if not isinstance(output, messages.BaseMessage):
        raise Refusal("its answer is neither a message nor a text")
    return messages.message_chunk_to_message(output)


def _as_text(output: object) -> str:
    if not isinstance(output, str):
        raise Refusal("its answer is not a text")
    return output


def _as_chunks(output: Any) -> list[Any]:
    outputs = import_module("langchain_core.outputs")
    if isinstance(output, str):
        return [outputs.GenerationChunk(text=output)]
    fields = {name: value for name, value in vars(output).items() if name != "type"}
    # A chunk works out its tool calls from their text.
    valid = [{**call, "args": json.dumps(call["args"])} for call in fields.pop("tool_calls", ())]
    fields["tool_call_chunks"] = [
        {"name": call["name"], "args": call["args"], "id": call["id"], "index": index}
        for index, call in enumerate([*valid, *fields.pop("invalid_tool_calls", ())])
    ]
    chunk = import_module("langchain_core.messages").AIMessageChunk
    last = {"chunk_position": "last"} if "chunk_position" in chunk.model_fields else {}
    return [outputs.ChatGenerationChunk(message=chunk(**fields, **last))]


def _as_events(message: Any) -> list[Any]:
    return list(import_module("langchain_core.language_models._compat_bridge").message_to_events(message))
