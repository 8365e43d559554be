// What the language server adds to the protocol. Types and names only, so that a client does not load the analysis.
import type { Location } from "vscode-languageserver";
import type { Language } from "../analysis/model/graph";
import type { GraphPreview, PreviewUnknown } from "../analysis/ide/preview-model";

/** One `StateGraph`, prebuilt agent or entrypoint in the source. */
export interface GraphReference {
  uri: string;
  name: string;
  /** In a notebook: from 1, counting all cells. `uri` is then the notebook's, and `line` counts within the cell. */
  cell?: number;
  /** Starts at 1. */
  line: number;
  language: Language;
  /** The name under which the file exports it, or a function that makes it. */
  exportedAs?: string;
  /** The file itself runs the graph. */
  invoked: boolean;
  /** JSON text with an empty value for each key of the input schema. */
  inputTemplate: string;
}

/** Commands of the CodeLenses, which the client implements. Each gets one argument. */
export const DEBUG_GRAPH_COMMAND = "superstep.debugGraph";
export const SHOW_GRAPH_COMMAND = "superstep.showGraph";
export const SHOW_UNKNOWN_COMMAND = "superstep.showUnknown";
export interface CommandArguments {
  [DEBUG_GRAPH_COMMAND]: GraphReference;
  [SHOW_GRAPH_COMMAND]: GraphReference;
  [SHOW_UNKNOWN_COMMAND]: PreviewUnknown[];
}

/** Request: the graphs that a file constructs, in source order. */
export const GRAPHS_REQUEST = "superstep/graphs";
export interface GraphsParams {
  uri: string;
}
export type GraphsResult = GraphReference[];

/** Request: one graph, to draw. It is found by name and then by the nearest line, so a reference survives edits. */
export const PREVIEW_REQUEST = "superstep/preview";
export type PreviewParams = Pick<GraphReference, "uri" | "name" | "cell" | "line">;
export type PreviewResult = GraphPreview | null;

/** Request: `textDocument/references` for the node or key at a position, with what each place does. */
export const USES_REQUEST = "superstep/uses";
export type UsesResult = (Location & { role: "declaration" | "read" | "write" | "use" })[];

/** Notification from the server: the graphs that these files construct were read again, or their findings changed. */
export const GRAPHS_CHANGED_NOTIFICATION = "superstep/graphsChanged";
export interface GraphsChangedParams {
  uris: string[];
}
