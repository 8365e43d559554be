// The part of a recording that runs anywhere. Files are in `file/`, and text for terminals in `text/`.
export * from "./calls/queries";
export type { Connection } from "./connection";
export * from "./diff";
export * from "./model";
export * from "./nodes";
export { Recording } from "./recording";
export * from "./values/children";
export * from "./values/equal";
export * from "./values/json";
export * from "./values/messages";
export * from "./values/preview";
export * from "../common/printable";
export type { Values } from "./values/store";
export * from "./explanations";
export * from "./expression/evaluate";
export { ExpressionError, parseExpression, type Expression } from "./expression/parse";
export * from "./expression/path";
