"""The errors of `raise_for_status()`. Their handlers read the response, so a replay needs that as well."""

import sys
from typing import Any

from ..protocol import MAX_BODY_BYTES, RESPONSE_HEADERS, Message, Refusal, without_login

CLASSES = {"httpx": "HTTPStatusError", "httpx2": "HTTPStatusError", "requests": "HTTPError"}


def response_of(error: BaseException) -> Message | None:
    """Without the request's headers and body. None for any other error, or if the body has not been read."""
    library, response = type(error).__module__.partition(".")[0], vars(error).get("response")
    if CLASSES.get(library) != type(error).__name__ or response is None:
        return None
    body = vars(response).get("_content")
    if not isinstance(body, bytes) or len(body) > MAX_BODY_BYTES:
        return None
    return {
        "library": library,
        "method": getattr(response.request, "method", None),
        "url": without_login(str(response.url)),
        "status": response.status_code,
        "reason": getattr(response, "reason", None),
        "headers": {name: value for name, value in response.headers.items() if name.lower() in RESPONSE_HEADERS},
        "text": response.text,
    }


def error_with_response(message: str, recorded: Message) -> Exception:
    library = sys.modules.get(recorded["library"]) if recorded["library"] in CLASSES else None
    if not library:
        raise Refusal(f"it failed with an error of {recorded['library']}, which the program has not imported")
    method, url, headers = recorded["method"], recorded["url"], recorded["headers"]
    body = recorded["text"].encode(errors="replace")
    response: Any
    if recorded["library"] == "requests":
        request, response = library.Request(method, url).prepare(), library.Response()
        vars(response).update(status_code=recorded["status"], reason=recorded["reason"], url=url, request=request)
        response.headers.update(headers)
        response._content = body
    else:
        request = library.Request(method, url)
        response = library.Response(recorded["status"], headers=headers, content=body, request=request)
    response.encoding = "utf-8"
    error: Exception = getattr(library, CLASSES[recorded["library"]])(message, request=request, response=response)
    return error
