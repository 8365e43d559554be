"""Records a model's calls, where LangChain tells its callbacks of them. Every way to call a model passes there."""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from ... import probe
from ...protocol import Message
from ...record.calls import CallRecord, latest_call
from ...seam.internals import Original, task_id_in
from ...seam.unseen import unseen
from ...session import Session
from ..patching import wrap
from .replay_models import wrap_loaded_models
from .threads import calling_task

# By LangChain's run id, since it makes more than one manager for a run. The first of them holds the call.
_calls: WeakValueDictionary[object, CallRecord] = WeakValueDictionary()


def patch_callbacks(module: Any) -> None:
    for name in ("on_chat_model_start", "on_llm_start"):
        wrap(module.CallbackManager, name, _on_start)
        wrap(module.AsyncCallbackManager, name, _on_async_start)
    notes = {"on_llm_new_token": _token, "on_stream_event": _token, "on_llm_end": _end, "on_llm_error": _error}
    for name, note in notes.items():
        wrap(module.CallbackManagerForLLMRun, name, _before(note))
        wrap(module.AsyncCallbackManagerForLLMRun, name, _before_async(note))


def patch_chat_models(module: Any) -> None:
    """A batch starts all of its calls first, and then does the work of each in these methods."""
    wrap(module.BaseChatModel, "_generate_with_cache", _before(_work))
    wrap(module.BaseChatModel, "_agenerate_with_cache", _before_async(_work))


def patch_text_models(module: Any) -> None:
    wrap(module.BaseLLM, "_generate_helper", _before(_work_on_batch))
    wrap(module.BaseLLM, "_agenerate_helper", _before_async(_work_on_batch))


def _on_start(original: Original) -> Original:
    def start(manager: Any, *args: Any, **kwargs: Any) -> Any:
        with unseen:
            runs = original(manager, *args, **kwargs)
        if session := probe.connected():
            for call in session.calls.guard(_start, session, manager, runs, args, kwargs) or ():
                if stop := session.call_waits.stop_before(call):
                    stop.wait()
        return runs

    return start


def _on_async_start(original: Original) -> Original:
    async def start(manager: Any, *args: Any, **kwargs: Any) -> Any:
        with unseen:
            runs = await original(manager, *args, **kwargs)
        if session := probe.connected():
            for call in session.calls.guard(_start, session, manager, runs, args, kwargs) or ():
                if stop := session.call_waits.stop_before(call):
                    with call:
                        await stop.wait_async()
        return runs

    return start


def _start(session: Session, manager: Any, runs: list[Any], args: tuple[Any, ...], kwargs: Message) -> list[CallRecord]:
    # The rest of the serialized model holds its HTTP headers.
    serialized = args[0] if args else kwargs["serialized"]
    prompts = args[1] if len(args) > 1 else kwargs["messages" if "messages" in kwargs else "prompts"]
    name = str(manager.metadata.get("ls_model_name") or (serialized or {}).get("name") or "model")
    task = calling_task(task_id_in(manager.metadata))
    calls = session.calls
    settings = calls.settings_ref(_without_headers(kwargs.get("invocation_params") or {}))
    # All are made before any starts, so that none of a batch is taken for the parent of the next.
    batch = [CallRecord(calls, "model", name, task) for _ in runs]
    for call, run, prompt in zip(batch, runs, prompts, strict=True):
        run.superstep_call = _calls[run.run_id] = call
        call.start(input=calls.prompt_ref(task, name, prompt), settings=settings)
    if batch and kwargs.get("batch_size", 1) > 1:
        # A text model starts each call of a batch by itself.
        latest_call.set(batch[0].outer)
    if session.call_waits.is_replay:
        wrap_loaded_models()
    return batch


def _without_headers(settings: Message) -> Message:
    return {
        name: _without_headers(value) if name == "model_kwargs" and type(value) is dict else value
        for name, value in settings.items()
        if "headers" not in name
    }


def _before(note: Callable[..., None]) -> Callable[[Original], Original]:
    def hook(original: Original) -> Original:
        def method(*args: Any, **kwargs: Any) -> Any:
            note(*args, **kwargs)
            with unseen:
                return original(*args, **kwargs)

        return method

    return hook


def _before_async(note: Callable[..., None]) -> Callable[[Original], Original]:
    def hook(original: Original) -> Original:
        async def method(*args: Any, **kwargs: Any) -> Any:
            note(*args, **kwargs)
            with unseen:
                return await original(*args, **kwargs)

        return method

    return hook


def _call_of(run: object) -> CallRecord | None:
    return _calls.get(getattr(run, "run_id", None))


def _work(*_: Any, run_manager: object = None, **__: Any) -> None:
    if call := _call_of(run_manager):
        latest_call.set(call)


def _work_on_batch(*args: Any, **_: Any) -> None:
    """The arguments are the model, its prompts, the stop words and a manager for each prompt."""
    if batch := [call for runs in args[3:4] for call in map(_call_of, runs) if call]:
        batch[0].others_in_batch = batch[1:]
        latest_call.set(batch[0])


def _token(run: object, /, *_: Any, **__: Any) -> None:
    if call := _call_of(run):
        call.note_token()


def _end(run: object, /, response: Any = None, *_: Any, **__: Any) -> None:
    if call := _call_of(run):
        call.calls.guard(lambda: call.returned(_answer_in(response)))


def _error(run: object, /, error: Any = None, *_: Any, **__: Any) -> None:
    if call := _call_of(run):
        call.calls.guard(call.raised, error)


def _answer_in(response: Any) -> object:
    first = next((generation for generations in response.generations for generation in generations), None)
    return first and (first.message if hasattr(first, "message") else first.text)
