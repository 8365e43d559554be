// What the probe asks of V8's inspector: where a function is, and a way in for the editor's line debugger.
import inspector, { type Debugger, type Runtime } from "node:inspector";

export type Script = Pick<Debugger.ScriptParsedEventDataType, "url" | "sourceMapURL" | "startLine" | "startColumn">;

const HANDOVER = "superstep.inspected";
const scripts = new Map<string, Script>();

/** A session within the process answers at once. */
function post<Result>(session: inspector.Session, method: string, params: object = {}): Result {
  let outcome: { error: Error | null; result?: object } | undefined;
  session.post(method, params, (error, result) => (outcome = { error, result }));
  if (outcome?.error !== null) throw outcome?.error ?? new Error(`${method} was not answered`);
  return outcome.result as Result;
}

function connect(): inspector.Session {
  const session = new inspector.Session();
  session.connect();
  return session;
}

function withSession<Result>(use: (session: inspector.Session) => Result): Result {
  const session = connect();
  try {
    return use(session);
  } finally {
    session.disconnect();
  }
}

/** Looks through `bind` to the function that has source text. */
function inspect(session: inspector.Session, target: unknown): { objectId?: string; location?: Debugger.Location } {
  Reflect.set(globalThis, Symbol.for(HANDOVER), target);
  const expression = `globalThis[Symbol.for("${HANDOVER}")]`;
  let { objectId } = post<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression }).result;
  Reflect.deleteProperty(globalThis, Symbol.for(HANDOVER));
  for (;;) {
    const { internalProperties } = post<Runtime.GetPropertiesReturnType>(session, "Runtime.getProperties", {
      objectId,
      ownProperties: true,
    });
    const slot = (name: string) => internalProperties?.find((property) => property.name === name)?.value;
    const bound = slot("[[TargetFunction]]");
    if (!bound) return { objectId, location: slot("[[FunctionLocation]]")?.value as Debugger.Location | undefined };
    objectId = bound.objectId;
  }
}

function listScripts(session: inspector.Session): void {
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url, sourceMapURL, startLine, startColumn } }) => {
    scripts.set(scriptId, { url, sourceMapURL, startLine, startColumn });
  });
  post(session, "Debugger.enable");
}

/** Lines and columns start at 0. */
export function locateFunction(target: unknown): { script: Script; line: number; column: number } | undefined {
  return withSession((session) => {
    const { location } = inspect(session, target);
    if (!location) return undefined;
    if (!scripts.has(location.scriptId)) listScripts(session);
    const script = scripts.get(location.scriptId);
    return script && { script, line: location.lineNumber, column: location.columnNumber ?? 0 };
  });
}

export function knownScript(matches: (url: string) => boolean): Script | undefined {
  return [...scripts.values()].findLast((script) => matches(script.url));
}

/** Opens the inspector on loopback, unless the program has it open already, and gives its port. */
export function listen(): number {
  if (!inspector.url()) inspector.open(0, "127.0.0.1");
  return Number(new URL(inspector.url() ?? "").port);
}

/** Makes an attached line debugger stop in the next call of `target`. The result cancels that. */
export function breakOnCall(target: unknown): () => void {
  const session = connect();
  post(session, "Debugger.enable");
  const { objectId } = inspect(session, target);
  const { breakpointId } = post<{ breakpointId: string }>(session, "Debugger.setBreakpointOnFunctionCall", {
    objectId,
  });
  session.once("Debugger.paused", () => session.post("Debugger.removeBreakpoint", { breakpointId }));
  return () => session.disconnect();
}
