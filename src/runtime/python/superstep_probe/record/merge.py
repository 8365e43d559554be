from collections.abc import Sequence

from ..protocol import Message, present
from ..seam.channels import EMPTY, merge_kind, overwrite_value, read_channel, reducer_of
from ..values.snapshot import Captured, everywhere, same_ref
from .state import State


class ChannelMerge:
    """Follows one call of a channel's `update`. `writers` has the task behind each value, or none if that is unsure."""

    def __init__(self, state: State, name: str, values: Sequence[object], writers: Sequence[str]) -> None:
        self.name = name
        self.channel = state.channels[name]
        self.kind = merge_kind(self.channel)
        # The writers whose updates the reducer merged by changing its first argument. None if it never did.
        self.mutated_for: list[str] | None = None
        self._state = state
        self._failed = True
        self._old = self._current = state.values.get(name)
        self._sent = [state.encoder.capture(value, self._old, state.always_checked) for value in values]
        self._updates: list[Message] = [{"value": sent.ref} for sent in self._sent]
        for update, writer in zip(self._updates, writers, strict=False):
            update["task"] = writer
        self._next = 0
        if self.kind == "each" and self._sent and not self._old:
            self._settle(self._sent[0], "first-write")

    def reduced(self, update: object, result: object, is_library: bool) -> None:
        if self._next == len(self._sent) or update is not self._sent[self._next].value:
            return
        before = self._current
        is_unchanged = is_library or not before or before.unchanged(self._state.always_checked)
        if before and not is_unchanged and before.was_mutated():
            self._note_mutation(self._updates[self._next : self._next + 1])
        spans = self._state.always_checked if is_unchanged else everywhere
        self._settle(self._state.encoder.capture(result, before, spans, checked=is_unchanged), None)

    def succeeded(self) -> None:
        self._failed = False
        if self.kind == "each":
            self._skip_overwritten()
        elif self.kind == "none":
            for sent in self._sent:
                self._settle(sent, None)
        elif reducer_of(self.channel):
            self._after_batch_reducer()
        if self.kind != "batch" and self._current and self._current.value is read_channel(self.channel):
            self._state.values[self.name] = self._current
        else:
            self._current = self._state.refresh(self.name, self._current, self._state.always_checked)

    def report(self, failure: Message | None) -> Message | None:
        """None where LangGraph only told the channel that a step has passed, and it kept its value."""
        old, current = self._old, self._current
        report = {"name": self.name, **({"old": old.ref} if old else {}), "updates": self._updates}
        if self._failed:
            return {**report, "error": failure or {"name": "Exception", "message": ""}}
        if not self._updates and (same_ref(old.ref, current.ref) if old and current else old is current):
            return None
        return {**report, "result": current.ref} if current else report

    def _settle(self, result: Captured | None, skipped: str | None) -> None:
        self._current = result
        self._updates[self._next].update({"result": result.ref} if result else {}, **present(skipped=skipped))
        self._next += 1

    def _skip_overwritten(self) -> None:
        """The updates that are left never reached the reducer."""
        skipped = None
        for sent in self._sent[self._next :]:
            inner = overwrite_value(sent.value)
            if inner is EMPTY:
                self._settle(self._current, skipped)
            else:
                self._settle(self._state.encoder.capture(inner, self._current), "overwrite")
                skipped = "after-overwrite"

    def _after_batch_reducer(self) -> None:
        overwrites = [overwrite_value(sent.value) is not EMPTY for sent in self._sent]
        if any(overwrites):
            for update, is_overwrite in zip(self._updates, overwrites, strict=True):
                update["skipped"] = "overwrite" if is_overwrite else "after-overwrite"
        elif self._old and not self._old.unchanged(self._state.always_checked) and self._old.was_mutated():
            self._note_mutation(self._updates)

    def _note_mutation(self, updates: list[Message]) -> None:
        self.mutated_for = self.mutated_for or []
        self.mutated_for += [update["task"] for update in updates if "task" in update]
