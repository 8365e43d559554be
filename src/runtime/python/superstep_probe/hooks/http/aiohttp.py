"""aiohttp, which sends a request in steps: it takes a connection, writes to it, and starts a response on it."""

import functools
from asyncio import Transport, get_running_loop
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from ...protocol import Message
from ...record.requests import RequestRecord
from ...seam.internals import Original
from ...seam.unseen import unseen
from ..patching import wrap
from . import exchange

# The request for which each connection was taken.
_requests: WeakKeyDictionary[object, RequestRecord] = WeakKeyDictionary()
# By the id of the reader of each one's body, until that body ends. A reader has slots, and takes no weak reference.
_bodies: WeakValueDictionary[int, "_Body"] = WeakValueDictionary()


def patch(aiohttp: Any) -> None:
    wrap(aiohttp.BaseConnector, "connect", functools.partial(_on_connect, aiohttp))
    wrap(aiohttp.ClientResponse, "start", _on_start)
    wrap(aiohttp.StreamReader, "feed_data", _on_data)


def _on_connect(aiohttp: Any, original: Original) -> Original:
    async def connect(connector: Any, req: Any, *args: Any, **kwargs: Any) -> Any:
        # A WebSocket is no request with one answer.
        record = None if "upgrade" in req.headers else exchange.begin(_describe, req)
        with unseen:
            if not record:
                return await original(connector, req, *args, **kwargs)
            with record:
                verdict = await exchange.hold_async(record)
                exchange.raise_any_failure(verdict, aiohttp.ClientOSError, aiohttp.ServerTimeoutError)
                if exchange.is_answered(verdict):
                    connection = _replayed(aiohttp, verdict, connector, req)
                else:
                    connection = await original(connector, req, *args, **kwargs)
        _requests[connection] = record
        return connection

    return connect


def _describe(request: Any) -> exchange.Description:
    return request.method, str(request.url), exchange.bytes_of(getattr(request.body, "_value", request.body))


def _on_start(original: Original) -> Original:
    async def start(response: Any, connection: Any) -> Any:
        record = _requests.pop(connection, None)
        with unseen:
            if not record:
                return await original(response, connection)
            if isinstance(connection.transport, _Replayed):
                connection.protocol.data_received(connection.transport.wire)
            with record:
                started = await original(response, connection)
        record.calls.guard(_Body, record, response)
        return started

    return start


def _on_data(original: Original) -> Original:
    def feed_data(reader: Any, data: bytes, *args: Any, **kwargs: Any) -> Any:
        if body := _bodies.get(id(reader)):
            body.record.received(data)
        return original(reader, data, *args, **kwargs)

    return feed_data


class _Body:
    """Follows a response's body, which aiohttp has decompressed already. The reader keeps this, as its callback."""

    def __init__(self, record: RequestRecord, response: Any) -> None:
        self.record = record
        reader = response.content
        record.responded(response.status, response.headers.items(), bytes)
        for chunk in getattr(reader, "_buffer", ()):
            record.received(chunk)
        _bodies[id(reader)] = self
        reader.on_eof(self._end)

    def _end(self) -> None:
        self.record.end()


def _replayed(aiohttp: Any, verdict: Message, connector: Any, request: Any) -> Any:
    protocol = connector._factory()
    protocol.connection_made(_Replayed(exchange.wire_of(verdict)))
    return aiohttp.connector.Connection(connector, request.connection_key, protocol, get_running_loop())


class _Replayed(Transport):
    """Takes a request, and sends it nowhere."""

    def __init__(self, wire: bytes) -> None:
        super().__init__()
        self.wire = wire

    def is_closing(self) -> bool:
        return False

    def write(self, *_: Any, **__: Any) -> None:
        return None

    writelines = close = abort = pause_reading = resume_reading = write
