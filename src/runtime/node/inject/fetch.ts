// A client may keep `fetch` as it is imported, long before the probe loads. So the preload wraps the function at once,
// and the probe later puts its hook behind that wrapper. A mock that replaces `fetch` never reaches either.

export type FetchArguments = [input: unknown, init?: RequestInit];

/** `send` calls the real `fetch` with the arguments `given`. */
type FetchHook = (given: FetchArguments, send: () => Promise<Response>) => Promise<Response>;

/** The preload and the probe are separate bundles. */
const FETCH_HOOK = Symbol.for("superstep.fetch");

export function wrapFetch(): void {
  if (typeof globalThis.fetch !== "function") return;
  globalThis.fetch = new Proxy(globalThis.fetch, {
    apply(real, self, given: FetchArguments) {
      const send = () => Reflect.apply(real, self, given) as Promise<Response>;
      const hook = Reflect.get(globalThis, FETCH_HOOK) as FetchHook | undefined;
      return hook ? hook(given, send) : send();
    },
  });
}

export function setFetchHook(value: FetchHook): void {
  Reflect.defineProperty(globalThis, FETCH_HOOK, { value, configurable: true });
}
