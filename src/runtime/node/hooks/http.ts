// Follows the requests that go through `node:http` and `node:https`, as those of axios and node-fetch do. The hook is
// on the agent's class, so it also reaches a client that took `http.request` before the probe loaded.
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import { respondOnSocket } from "../control/responses";
import { BodyParts, isTracing, OMITTED, RequestRecord, unpack } from "../record/requests";
import { currentScope } from "../record/scope";
import { override } from "./observe";
import type { CallWatcher, FindWatcher } from "./stand-in";

interface Agent {
  addRequest: (this: Agent, outgoing: ClientRequest, ...rest: unknown[]) => void;
}

/** An agent for a proxy may hand a request on to another agent. */
const seen = new WeakSet<ClientRequest>();

export function hookHttp(findWatcher: FindWatcher): void {
  const agent = http.Agent.prototype as unknown as Agent;
  const { addRequest } = agent;
  agent.addRequest = function (outgoing, ...rest) {
    const connect = () => addRequest.call(this, outgoing, ...rest);
    const watcher = findWatcher();
    const request = watcher?.calls.guard(() => describeRequest(watcher, outgoing));
    if (!watcher || !request) return connect();
    const isHeld = watcher.callControl.holdsRequest(request);
    watchIncoming(request, outgoing);
    watchOutgoing(request, outgoing, isHeld, () => {
      if (!isHeld) return;
      void watcher.callControl.beforeRequest(request).then((verdict) => {
        if (!respondOnSocket(verdict, outgoing)) connect();
      });
    });
    if (!isHeld) connect();
  };
}

function describeRequest({ calls }: CallWatcher, outgoing: ClientRequest): RequestRecord | undefined {
  const scope = currentScope();
  if (seen.has(outgoing)) return undefined;
  seen.add(outgoing);
  const header = (name: string) => outgoing.getHeader(name)?.toString();
  const { method, protocol, host, path } = outgoing;
  // A request to a proxy has the whole URL for its path.
  const url = path.startsWith("/") ? `${protocol}//${header("host") ?? host}${path}` : path;
  // A tunnel or a WebSocket has no response to record.
  if (method === "CONNECT" || header("upgrade") || isTracing(url, header)) return undefined;
  return new RequestRecord(calls, scope, method, url);
}

/** Announces the request once its body is whole, and then calls `announced`. A held request has no socket until then. */
function watchOutgoing(request: RequestRecord, outgoing: ClientRequest, isHeld: boolean, announced: () => void): void {
  const sent = new BodyParts();
  let isAnnounced = false;
  const announce = (isWhole: boolean) => {
    if (isAnnounced) return;
    isAnnounced = true;
    request.announce(isWhole ? sent.toBody() : OMITTED);
    announced();
  };
  const take = ([chunk, encoding]: unknown[]) => {
    if (ArrayBuffer.isView(chunk)) sent.add(chunk as Uint8Array);
    else if (typeof chunk === "string") {
      sent.add(Buffer.from(chunk, Buffer.isEncoding(encoding as string) ? (encoding as BufferEncoding) : "utf8"));
    }
  };
  const write = outgoing.write.bind(outgoing) as (...given: unknown[]) => boolean;
  const end = outgoing.end.bind(outgoing) as (...given: unknown[]) => ClientRequest;
  override(outgoing, "write", (...given: unknown[]) => {
    const isWaiting = isHeld && !isAnnounced;
    // With no socket, nothing would tell a writer to go on.
    const written = isWaiting && typeof given.at(-1) === "function" ? (given.pop() as () => void) : undefined;
    const hasRoom = write(...given);
    take(given);
    if (written) process.nextTick(written);
    return hasRoom || isWaiting;
  });
  override(outgoing, "end", (...given: unknown[]) => {
    const result = end(...given);
    take(given);
    announce(true);
    return result;
  });
  const destroy = outgoing.destroy.bind(outgoing);
  override(outgoing, "destroy", (error) => (announce(false), destroy(error)));
  // Such a client sends no body until the server has answered.
  if (outgoing.hasHeader("expect")) announce(false);
}

/** A listener would change what Node does with a response or an error that the program does not listen to. */
function watchIncoming(request: RequestRecord, outgoing: ClientRequest): void {
  const emit = outgoing.emit.bind(outgoing) as (...given: unknown[]) => boolean;
  override(outgoing, "emit", (event: string | symbol, ...given: unknown[]) => {
    if (event === "response") watchResponse(request, given[0] as IncomingMessage);
    else if (event === "error") request.failed(given[0]);
    else if (event === "close") request.cancelled();
    return emit(event, ...given);
  });
}

function watchResponse(request: RequestRecord, incoming: IncomingMessage): void {
  const header = (name: string) => incoming.headers[name]?.toString();
  // A client may delete this header as it unpacks the body.
  const encoding = header("content-encoding");
  request.responded(incoming.statusCode ?? 0, header, (bytes) => unpack(bytes, encoding));
  const push = incoming.push.bind(incoming);
  override(incoming, "push", (chunk: Buffer | null, ...rest) => {
    if (chunk) request.read(chunk);
    else request.finished();
    return push(chunk, ...rest);
  });
  // Node reads ahead, so more of the body may come whether or not the program reads.
  request.reading();
}
