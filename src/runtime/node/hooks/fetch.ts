// Follows the requests that go through Node's `fetch`. The program gets Node's own response, and reads it at its own
// pace: the probe sees only the chunks that the program takes.
import type { Body, Verdict } from "../../protocol";
import { recordedResponse } from "../control/responses";
import type { FetchArguments } from "../inject/fetch";
import { bodyOfData, isTracing, OMITTED, RequestRecord } from "../record/requests";
import { currentScope, within } from "../record/scope";
import { hideOwnFrames } from "../stacks";
import { isObject } from "../values/reflect";
import { override } from "./observe";
import type { CallWatcher } from "./stand-in";

/** `realFetch` is the real `fetch` with the arguments `given`. */
export function watchFetch(
  watcher: CallWatcher,
  given: FetchArguments,
  realFetch: () => Promise<Response>,
): Promise<Response> {
  // Node's `fetch` is built on undici, whose hook would otherwise record the request again.
  const send = () => within({ isInFetch: true }, realFetch);
  const [input, init] = given;
  const original = isRequest(input) ? input : undefined;
  const request = watcher.calls.guard(() => describeRequest(watcher, given));
  if (!request) return send();
  const body = watcher.calls.guard(() => (init?.body != null ? bodyOfData(init.body) : original && copyBody(original)));
  const announced = body instanceof Promise ? body.then((copy) => request.announce(copy)) : request.announce(body);

  const signal = init?.signal ?? original?.signal;
  const sendLate = (reason: string) => watcher.callControl.ask(request.call, reason).then(send);
  const answer = (verdict: Verdict) => recordedResponse(verdict, { url: request.url, signal, sendLate }) ?? send();
  const responding = watcher.callControl.holdsRequest(request)
    ? Promise.resolve(announced)
        .then(() => watcher.callControl.beforeRequest(request))
        .then(answer)
    : send();
  // Returns a new promise: a listener marks the original as handled, which would hide an unhandled rejection.
  return responding.then(
    (response) => (watcher.calls.guard(() => watchResponse(request, response)), response),
    (error: unknown) => {
      watcher.calls.guard(() => hideOwnFrames(error));
      void Promise.resolve(announced).then(() => request.failed(error));
      throw error;
    },
  );
}

const isRequest = (input: unknown): input is Request => isObject(input) && "bodyUsed" in input && "url" in input;

/** Returns undefined for a tracer's request, or one that `fetch` is going to refuse. */
function describeRequest({ calls }: CallWatcher, [input, init]: FetchArguments): RequestRecord | undefined {
  const scope = currentScope();
  const original = isRequest(input) ? input : undefined;
  const url = original?.url ?? String(input);
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return undefined;
  const headers: unknown = init?.headers ?? original?.headers;
  if (isTracing(url, (name) => headerOf(headers, name))) return undefined;
  return new RequestRecord(calls, scope, (init?.method ?? original?.method ?? "GET").toUpperCase(), new URL(url).href);
}

/** `new Headers(headers)` would use up an iterator, and throw where `fetch` rejects. */
function headerOf(headers: unknown, name: string): string | undefined {
  if (!isObject(headers)) return undefined;
  if (typeof (headers as Partial<Headers>).get === "function") return (headers as Headers).get(name) ?? undefined;
  const entries = (Array.isArray(headers) ? headers : Object.entries(headers)) as unknown[][];
  const value = entries.find((entry) => String(entry[0]).toLowerCase() === name)?.[1];
  return typeof value === "string" ? value : undefined;
}

/** The body of a `Request`, unless it is a stream, which a copy would read ahead of the server. */
function copyBody(original: Request): Body | Promise<Body> | undefined {
  if (!original.body || original.bodyUsed || original.body.locked) return undefined;
  const copy = original.clone();
  try {
    // The Fetch standard refuses this mode for a body that is a stream, and offers no other way to tell.
    const whole = new (original.constructor as typeof Request)(copy, { method: "POST", mode: "no-cors" });
    return whole.arrayBuffer().then(bodyOfData, () => OMITTED);
  } catch {
    copy.body?.cancel().catch(() => {});
    return OMITTED;
  }
}

function watchResponse(request: RequestRecord, response: Response): void {
  request.responded(response.status, (name) => response.headers.get(name));
  if (response.redirected) request.redirected(response.url);
  if (response.body) watchStream(request, response.body);
  else request.finished();
}

/** Hooks each way to read `stream`. `json()` and the like call `getReader`, and `clone()` calls `tee`. */
function watchStream(request: RequestRecord, stream: ReadableStream<Uint8Array>): void {
  const reads = <Read extends () => Promise<{ done?: boolean; value?: Uint8Array }>>(read: Read) =>
    ((...given: []) => {
      request.reading();
      const reading = read(...given);
      reading.then(
        ({ done, value }) => (done ? request.finished() : value && request.read(value)),
        (error: unknown) => request.failed(error),
      );
      return reading;
    }) as Read;
  const cancels = <Cancel extends (reason?: never) => unknown>(cancel: Cancel) =>
    ((reason?: never) => (request.cancelled(), cancel(reason))) as Cancel;

  const getReader = stream.getReader.bind(stream);
  const getWatchedReader = (options?: never) => {
    const reader = getReader(options) as ReadableStreamDefaultReader<Uint8Array>;
    override(reader, "read", reads(reader.read.bind(reader)));
    override(reader, "cancel", cancels(reader.cancel.bind(reader)));
    return reader;
  };
  const values = stream.values.bind(stream);
  const watchedValues: typeof values = (options) => {
    const iterator = values(options);
    override(iterator, "next", reads(iterator.next.bind(iterator)));
    if (!options?.preventCancel) override(iterator, "return", cancels(iterator.return!.bind(iterator)));
    return iterator;
  };
  override(stream, "getReader", getWatchedReader as typeof getReader);
  override(stream, "values", watchedValues);
  override(stream, Symbol.asyncIterator, watchedValues);
  override(stream, "cancel", cancels(stream.cancel.bind(stream)));
  // For these, Node reads the stream without calling any public method.
  for (const method of ["pipeTo", "pipeThrough", "tee"] as const) {
    const relayed = (...given: unknown[]): unknown => {
      const source = stream.locked ? stream : relay(stream);
      return Reflect.apply(
        Reflect.get(Object.getPrototypeOf(stream) as object, method) as () => unknown,
        source,
        given,
      );
    };
    override(stream, method, relayed as never);
  }
}

/** A stream that takes a chunk from `stream` only when its own reader asks for one. */
function relay(stream: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = stream.getReader();
  const pull = async (controller: ReadableByteStreamController) => {
    const { done, value } = await reader.read();
    if (!done) return controller.enqueue(value as Uint8Array<ArrayBuffer>);
    reader.releaseLock();
    controller.close();
    controller.byobRequest?.respond(0);
  };
  const Stream = stream.constructor as typeof ReadableStream;
  return new Stream({ type: "bytes", pull, cancel: (reason) => reader.cancel(reason) });
}
