import { duplicateAppend } from "./duplicate-append";
import { endlessCycle } from "./endless-cycle";
import { gotoWithStaticEdge } from "./goto-with-static-edge";
import { ignoredDefault } from "./ignored-default";
import { invalidReducer } from "./invalid-reducer";
import { invalidReturn } from "./invalid-return";
import { messageReducer } from "./message-reducer";
import { missingCheckpointer } from "./missing-checkpointer";
import { missingEnds } from "./missing-ends";
import { missingReducer } from "./missing-reducer";
import { nameClash } from "./name-clash";
import { needlessCommand } from "./needless-command";
import { overwrittenList } from "./overwritten-list";
import { stalledJoin } from "./stalled-join";
import { stateMutation } from "./state-mutation";
import { unevenJoin } from "./uneven-join";
import { unknownKey } from "./unknown-key";
import { unknownNode } from "./unknown-node";
import { unreachableNode } from "./unreachable-node";

/** Every rule, in the order of the docs and of findings at one position. */
export const RULES = [
  missingReducer,
  gotoWithStaticEdge,
  overwrittenList,
  duplicateAppend,
  messageReducer,
  invalidReducer,
  ignoredDefault,
  unknownKey,
  stateMutation,
  invalidReturn,
  unknownNode,
  missingEnds,
  unreachableNode,
  endlessCycle,
  unevenJoin,
  stalledJoin,
  nameClash,
  missingCheckpointer,
  needlessCommand,
];

export type RuleId = (typeof RULES)[number]["id"];

export const RULE_IDS: RuleId[] = RULES.map(({ id }) => id);
