// Follows a call of a graph outside its loop: an error before the loop starts, and the stream that the caller reads.
// These are the only hooks on a prototype, because no object of the run exists yet.
import { StreamGate } from "../control/stream-gate";
import type { Config, Pregel } from "../seam/internals";
import { hideOwnFrames } from "../stacks";
import { prototypes } from "../values/reflect";
import { override } from "./observe";

export interface GraphWatcher {
  /** Whether runs can stop. */
  isStepping(): boolean;
  /** A call has thrown before its first chunk, whether or not its loop had started. */
  callFailed(pregel: Pregel, config: Config, error: unknown): void;
}

type Options = Config & { outputKeys?: unknown };
type Method<Result> = (this: Engine, input: unknown, options?: Options, ...rest: unknown[]) => Result;

interface Engine extends Pregel {
  outputChannels?: unknown;
  stream: Method<Promise<ReadableStream>>;
  streamEvents: Method<ReadableStream>;
  _streamIterator: Method<AsyncGenerator>;
}

const hooked = new WeakSet<object>();

/** Hooks the class of `graph`, once. */
export function hookGraphCalls(graph: object, watcher: () => GraphWatcher | undefined): void {
  const engine = prototypes(graph).find((prototype) => Object.hasOwn(prototype, "_runLoop")) as Engine | undefined;
  if (!engine || hooked.has(engine)) return;
  hooked.add(engine);
  hookFirstChunk(engine, watcher);
  hookStreams(engine, watcher);
}

function hookFirstChunk(engine: Engine, watcher: () => GraphWatcher | undefined): void {
  const iterate = engine._streamIterator;
  override(engine, "_streamIterator", function (this: Engine, input, options, ...rest) {
    const chunks = iterate.call(this, input, options, ...rest);
    const next = chunks.next.bind(chunks);
    override(chunks, "next", (...given) => {
      // A generator that was compiled for an older target has no `next` on its prototype to fall back on.
      override(chunks, "next", next);
      const first = next(...given);
      first.catch((error: unknown) => {
        hideOwnFrames(error);
        watcher()?.callFailed(this, options ?? {}, error);
      });
      return first;
    });
    return chunks;
  });
}

/** LangGraph gets each stream from `super` and pumps it into the caller's, so the hooks go between the two classes. */
function hookStreams(engine: Engine, watcher: () => GraphWatcher | undefined): void {
  const base = Object.getPrototypeOf(engine) as Engine;
  const between = Object.create(base) as Engine;
  override(between, "stream", function (this: Engine, input, options, ...rest) {
    const start = () => base.stream.call(this, input, options, ...rest);
    // `invoke` streams too, and names the output channels. No code of the program's reads that stream.
    if (options?.outputKeys === this.outputChannels || !watcher()?.isStepping()) return start();
    return StreamGate.around((gate) => {
      const started = start();
      started.then(
        (stream) => gateReads(stream, gate),
        () => {},
      );
      return started;
    });
  });
  override(between, "streamEvents", function (this: Engine, ...given) {
    const start = () => base.streamEvents.apply(this, given);
    return watcher()?.isStepping() ? StreamGate.around((gate) => gateReads(start(), gate)) : start();
  });
  Object.setPrototypeOf(engine, between);
}

/** The pump calls `read().then(…)`. Replacing that `then` costs no turn of the microtask queue while the gate is open. */
function gateReads(stream: ReadableStream, gate: StreamGate): ReadableStream {
  const getReader = stream.getReader.bind(stream) as () => ReadableStreamDefaultReader;
  const getGatedReader = () => {
    const reader = getReader();
    const read = reader.read.bind(reader);
    override(reader, "read", () => {
      const reading = read();
      const then = reading.then.bind(reading);
      override(reading, "then", (deliver, fail) => then(deliver && ((chunk) => gate.pass(() => deliver(chunk))), fail));
      return reading;
    });
    return reader;
  };
  override(stream, "getReader", getGatedReader as ReadableStream["getReader"]);
  return stream;
}
