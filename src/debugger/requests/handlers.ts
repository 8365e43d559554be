import type { DebugProtocol as P } from "@vscode/debugprotocol";
import type { Client } from "../client";
import type { Controller } from "../controller";
import type { CustomRequests } from "../events";

interface Exchange<Request extends P.Request, Response extends P.Response | void = void> {
  arguments: NonNullable<Request["arguments"]>;
  body: Response extends P.Response ? Response["body"] : void;
}

interface Requests extends CustomRequests {
  initialize: Exchange<P.InitializeRequest, P.InitializeResponse>;
  launch: Exchange<P.LaunchRequest>;
  configurationDone: Exchange<P.ConfigurationDoneRequest>;
  restart: Exchange<P.RestartRequest>;
  terminate: Exchange<P.TerminateRequest>;
  disconnect: Exchange<P.DisconnectRequest>;
  setBreakpoints: Exchange<P.SetBreakpointsRequest, P.SetBreakpointsResponse>;
  setFunctionBreakpoints: Exchange<P.SetFunctionBreakpointsRequest, P.SetFunctionBreakpointsResponse>;
  setExceptionBreakpoints: Exchange<P.SetExceptionBreakpointsRequest, P.SetExceptionBreakpointsResponse>;
  dataBreakpointInfo: Exchange<P.DataBreakpointInfoRequest, P.DataBreakpointInfoResponse>;
  setDataBreakpoints: Exchange<P.SetDataBreakpointsRequest, P.SetDataBreakpointsResponse>;
  continue: Exchange<P.ContinueRequest, P.ContinueResponse>;
  next: Exchange<P.NextRequest>;
  stepIn: Exchange<P.StepInRequest>;
  stepInTargets: Exchange<P.StepInTargetsRequest, P.StepInTargetsResponse>;
  stepOut: Exchange<P.StepOutRequest>;
  stepBack: Exchange<P.StepBackRequest>;
  reverseContinue: Exchange<P.ReverseContinueRequest>;
  restartFrame: Exchange<P.RestartFrameRequest>;
  pause: Exchange<P.PauseRequest>;
  threads: Exchange<P.ThreadsRequest, P.ThreadsResponse>;
  stackTrace: Exchange<P.StackTraceRequest, P.StackTraceResponse>;
  exceptionInfo: Exchange<P.ExceptionInfoRequest, P.ExceptionInfoResponse>;
  source: Exchange<P.SourceRequest, P.SourceResponse>;
  locations: Exchange<P.LocationsRequest, P.LocationsResponse>;
  scopes: Exchange<P.ScopesRequest, P.ScopesResponse>;
  variables: Exchange<P.VariablesRequest, P.VariablesResponse>;
  setVariable: Exchange<P.SetVariableRequest, P.SetVariableResponse>;
  setExpression: Exchange<P.SetExpressionRequest, P.SetExpressionResponse>;
  evaluate: Exchange<P.EvaluateRequest, P.EvaluateResponse>;
  completions: Exchange<P.CompletionsRequest, P.CompletionsResponse>;
}

export interface Context {
  client: Client;
  controller: Controller;
}

/** A handler takes a request's arguments and returns its response's body. What it throws becomes a failed response. */
export type Handlers = {
  [Command in keyof Requests]?: (
    args: Requests[Command]["arguments"],
  ) => Requests[Command]["body"] | Promise<Requests[Command]["body"]>;
};
