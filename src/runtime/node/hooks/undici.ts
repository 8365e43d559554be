// Follows the requests that a node makes with the undici package instead of Node's `fetch`. The package only reports
// them, so a replay cannot answer one: it says so, or stops before the request if it is offline.
import { subscribe } from "node:diagnostics_channel";
import { bodyOfData, isTracing, RequestRecord, unpack } from "../record/requests";
import { currentScope } from "../record/scope";
import type { CallWatcher, FindWatcher } from "./stand-in";

/** Names and values alternate. */
type RawHeaders = (string | Buffer)[];

interface Report {
  request: {
    origin: string | URL;
    method: string;
    path: string;
    headers: RawHeaders | string;
    body: unknown;
    upgrade: unknown;
  };
  response: { statusCode: number; headers: RawHeaders };
  chunk: Buffer;
  error: unknown;
}

export function hookUndici(findWatcher: FindWatcher): void {
  const records = new WeakMap<object, RequestRecord>();
  const listen = (event: string, listener: (report: Report, watcher: CallWatcher) => void) =>
    subscribe(`undici:request:${event}`, (report) => {
      const watcher = findWatcher();
      watcher?.calls.guard(() => listener(report as Report, watcher));
    });

  listen("create", ({ request }, { calls, callControl }) => {
    const { origin, method, path, headers, body, upgrade } = request;
    const scope = currentScope();
    const url = path.startsWith("/") ? new URL(origin).origin + path : path;
    // A model, tool or retriever is answered as a whole, which a request that cannot be answered would prevent.
    if (scope.call || scope.isInFetch || upgrade || method === "CONNECT" || isTracing(url, readerOf(headers))) return;
    const record = new RequestRecord(calls, scope, method, url);
    records.set(request, record);
    record.announce(body === null ? undefined : bodyOfData(body));
    callControl.beforeUnanswerable(record.call, "the request is made with the undici package");
  });
  listen("headers", ({ request, response: { statusCode, headers } }) => {
    const header = readerOf(headers);
    records.get(request)?.responded(statusCode, header, (bytes) => unpack(bytes, header("content-encoding")));
    // Older versions report no chunks.
    if (header("content-length") !== "0") records.get(request)?.expectBody();
  });
  listen("bodyChunkReceived", ({ request, chunk }) => records.get(request)?.read(chunk));
  listen("trailers", ({ request }) => records.get(request)?.finished());
  listen("error", ({ request, error }) => records.get(request)?.failed(error));
}

function readerOf(headers: RawHeaders | string): (name: string) => string | undefined {
  // In older versions, a request's headers are one text.
  const flat = typeof headers === "string" ? headers.split("\r\n").flatMap((line) => line.split(": ", 2)) : headers;
  return (name) => {
    const index = flat.findIndex((part, at) => at % 2 === 0 && String(part).toLowerCase() === name);
    return index < 0 ? undefined : String(flat[index + 1]);
  };
}
