import { END, type Language, START } from "./graph";

/** How the two implementations of LangGraph differ, and how messages write code for each. */
interface Engine {
  /** Compiling fails for a node that no edge, path map or `ends` names. */
  checksReachability: boolean;
  /** Compiling fails without an edge from START. */
  needsEntry: boolean;
  joinMayLeadToEnd: boolean;
  nodeMayBeNamedLikeKey: boolean;
  reservedNodeNames: string[];
  reservedKeys: string[];
  ignoresDefault: "with-reducer" | "without-reducer";
  interruptThrowsWithoutCheckpointer: boolean;
  sendToUnknownNodeThrows: boolean;
  emptyCollectionIsFalse: boolean;
  /** A router with no schema of its own is also given the undeclared keys of its node's plain update. */
  routerSeesUpdate: boolean;
  /** Completes "that branch ends …", for a destination that is no node. */
  unknownNodeEnds: string;
  /** Complete "LangGraph …", for a router's result. */
  onNoRoute: string;
  onUnmappedRoute: string;
  onObjectRoute: string;
  /** Completes "so …", for a checkpointer that is no saver. */
  onInvalidCheckpointer: string;
  /** `state["key"]` throws if the key is missing. */
  missingKeyThrows: boolean;
  /** The checkpointer throws for a value that it cannot save, and does not just save its data. */
  savingThrows: boolean;
  /** `thread_id` also works outside `configurable`. */
  acceptsThreadAtTop: boolean;
  /** A graph has a synchronous and an async form of each method, as `invoke` and `ainvoke`. */
  hasSyncCalls: boolean;
  /** Otherwise only a middleware hook that declares some jump gets a router, which skips what is no target at all. */
  checksEveryJump: boolean;
  /** Completes "the agent …". */
  onUndeclaredJump: string;
  jumpsOption: string;
  recursionLimitKey: string;
  missingValue: string;
  reraiseAdvice: string;
  threadConfigCode: string;
  contextCode: string;
  objectNoun: string;
  messagesReducer: string;
  gotoCode: (target: string) => string;
  updateCode: (key: string, value: string) => string;
}

const PYTHON_INTERNAL = [
  ...["__interrupt__", "__input__", "__resume__", "__error__", "__no_writes__"],
  ...["checkpoint_id", "checkpoint_ns", "checkpoint_map", "configurable"],
];

export const ENGINES: Record<Language, Engine> = {
  javascript: {
    checksReachability: true,
    needsEntry: false,
    joinMayLeadToEnd: false,
    nodeMayBeNamedLikeKey: false,
    // LangGraph.js looks names up with `in`, which finds what every object inherits.
    reservedNodeNames: [START, END, "__interrupt__", ...Object.getOwnPropertyNames(Object.prototype)],
    reservedKeys: [],
    ignoresDefault: "without-reducer",
    interruptThrowsWithoutCheckpointer: true,
    sendToUnknownNodeThrows: true,
    emptyCollectionIsFalse: false,
    routerSeesUpdate: false,
    unknownNodeEnds: "silently",
    onNoRoute: 'throws "unknown or null destination"',
    onUnmappedRoute: 'throws "unknown or null destination"',
    onObjectRoute: "cannot follow it",
    onInvalidCheckpointer: "the first run throws TypeError",
    missingKeyThrows: false,
    savingThrows: false,
    acceptsThreadAtTop: false,
    hasSyncCalls: false,
    checksEveryJump: true,
    onUndeclaredJump: 'throws "Invalid jump target"',
    jumpsOption: "canJumpTo",
    recursionLimitKey: "recursionLimit",
    missingValue: "undefined",
    reraiseAdvice: "Throw the error again if `isGraphBubbleUp(error)`",
    threadConfigCode: "`{ configurable: { thread_id } }`",
    contextCode: "`{ context }` in the config",
    objectNoun: "object",
    messagesReducer: "`messagesStateReducer`",
    gotoCode: (target) => `\`new Command({ goto: ${target} })\``,
    updateCode: (key, value) => `\`{ ${key}: ${value} }\``,
  },
  python: {
    checksReachability: false,
    needsEntry: true,
    joinMayLeadToEnd: true,
    nodeMayBeNamedLikeKey: true,
    reservedNodeNames: [START, END, ...PYTHON_INTERNAL],
    reservedKeys: PYTHON_INTERNAL,
    ignoresDefault: "with-reducer",
    interruptThrowsWithoutCheckpointer: false,
    sendToUnknownNodeThrows: false,
    emptyCollectionIsFalse: true,
    routerSeesUpdate: true,
    unknownNodeEnds: "with only a line in the log",
    onNoRoute: "throws",
    onUnmappedRoute: "throws KeyError",
    onObjectRoute: "throws TypeError",
    onInvalidCheckpointer: "`compile` throws TypeError",
    missingKeyThrows: true,
    savingThrows: true,
    acceptsThreadAtTop: true,
    hasSyncCalls: true,
    checksEveryJump: false,
    onUndeclaredJump: "throws KeyError",
    jumpsOption: "can_jump_to",
    recursionLimitKey: "recursion_limit",
    missingValue: "missing",
    reraiseAdvice: "Put `except GraphBubbleUp: raise` before it",
    threadConfigCode: '`{"configurable": {"thread_id": …}}`',
    contextCode: "`context=…`",
    objectNoun: "dict",
    messagesReducer: "`add_messages`",
    gotoCode: (target) => `\`Command(goto=${target})\``,
    updateCode: (key, value) => `\`{"${key}": ${value}}\``,
  },
};
