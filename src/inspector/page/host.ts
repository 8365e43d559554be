// The page's end of the connection to its host.
import { useEffect, useState, useSyncExternalStore } from "react";
import type { HostMessage, Method, PageMessage, Requests } from "../messages";
import type { View } from "../view";

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

const editor = acquireVsCodeApi();
const pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
let requests = 0;

function store<Value>() {
  const listeners = new Set<() => void>();
  let current: Value | undefined;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    use: () => useSyncExternalStore(subscribe, () => current),
    set(value: Value | undefined) {
      current = value;
      for (const listener of listeners) listener();
    },
  };
}

const view = store<View>();
const failure = store<string>();
export const useView = view.use;
/** Why the last action or query was refused. */
export const useFailure = failure.use;

export function dismissFailure(): void {
  failure.set(undefined);
}

export function reportFailure(error: Error): void {
  failure.set(error.message);
}

/** A refusal is about what was in view, so it goes when that does. A running program changes only a run's details. */
function topicOf(shown: View): string {
  return JSON.stringify(shown.kind === "run" ? [shown.recording, shown.step.at] : shown);
}

export function connect(): void {
  let topic: string | undefined;
  window.addEventListener("message", ({ data }: MessageEvent<HostMessage>) => {
    if (data.type === "view") {
      if (topicOf(data.view) !== topic) dismissFailure();
      topic = topicOf(data.view);
      return view.set(data.view);
    }
    if (data.type === "reply") pending.get(data.id)?.resolve(data.result);
    else pending.get(data.id)?.reject(new Error(data.message));
    pending.delete(data.id);
  });
  editor.postMessage({ type: "ready" });
}

type Args<Name extends Method> = Parameters<Requests[Name]>;
type Result<Name extends Method> = ReturnType<Requests[Name]>;

export function ask<Name extends Method>(method: Name, ...args: Args<Name>): Promise<Result<Name>> {
  return new Promise((resolve, reject) => {
    const id = ++requests;
    pending.set(id, { resolve, reject });
    editor.postMessage({ type: "request", id, method, args });
  });
}

/** Asks for something to be done. A refusal is shown at the top of the page. */
export function act<Name extends Method>(method: Name, ...args: Args<Name>): void {
  dismissFailure();
  ask(method, ...args).catch(reportFailure);
}

/** The answer, asked for again when the arguments or the recording change. The last one stays until the next comes. */
export function useAnswer<Name extends Method>(
  method: Name,
  ...args: Args<Name>
): { args: Args<Name>; result: Result<Name> } | undefined {
  const current = useView();
  const revision = current?.kind === "run" ? current.revision : undefined;
  const [answer, setAnswer] = useState<{ args: Args<Name>; result: Result<Name> }>();
  useEffect(() => {
    let wanted = true;
    ask(method, ...args).then(
      (result) => wanted && setAnswer({ args, result }),
      (error: Error) => wanted && reportFailure(error),
    );
    return () => {
      wanted = false;
    };
  }, [method, JSON.stringify(args), revision]);
  return answer;
}
