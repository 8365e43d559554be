// Follows LangChain's chat and text models, whether they are invoked or streamed.
import { recordedWork } from "../control/answers";
import type { Call, CallDetails } from "../record/calls";
import { currentScope, within } from "../record/scope";
import { chunkOf, eventChunksOf, resultOf, type Chunk, type ModelResult } from "../seam/generations";
import { searchNear } from "../values/classes";
import { classNameOf, field, fields, isObject, prototypes } from "../values/reflect";
import { override } from "./observe";
import { perform, standIn, watchSteps, type CallWatcher, type FindWatcher } from "./stand-in";

interface RunManager {
  handleLLMNewToken(token: string, ...rest: unknown[]): Promise<void>;
}

type Streaming = (
  this: Model,
  input: unknown,
  options?: unknown,
  manager?: RunManager,
) => AsyncGenerator<unknown, void>;

interface Model {
  _generateUncached: (this: Model, ...given: unknown[]) => Promise<{ generations: Chunk[][] }>;
  _streamIterator: Streaming;
  _generate: (input: unknown[], ...rest: unknown[]) => Promise<ModelResult>;
  _streamResponseChunks: Streaming;
  _streamChatModelEvents?: Streaming;
}

/** The methods whose results name the model and give its settings. Newer versions call the second of each pair. */
const NAMING = ["getLsParams", "getLsParamsWithDefaults"];
const SETTINGS = ["invocationParams", "_getInvocationParamsForTracing"];

export function hookModels(prototype: object, findWatcher: FindWatcher): void {
  const base = prototype as Model;
  const { _generateUncached: generate, _streamIterator: stream } = base;
  searchNear(generate);
  override(base, "_generateUncached", function (this: Model, ...given) {
    const watcher = findWatcher();
    if (!watcher) return generate.apply(this, given);
    const use = new ModelUse(watcher, this, base);
    const generated = generate.apply(use.standIn, given);
    generated.then(
      ({ generations }) => use.generated(generations),
      (error: unknown) => use.threw(error),
    );
    return generated;
  });
  override(base, "_streamIterator", function (this: Model, ...given) {
    const watcher = findWatcher();
    if (!watcher) return stream.apply(this, given);
    const use = new ModelUse(watcher, this, base);
    return watchSteps(stream.apply(use.standIn, given), (method, step) => {
      const stepped = step();
      stepped.then(
        ({ done }) => done && use.streamed(method === "next"),
        (error: unknown) => use.threw(error),
      );
      return stepped;
    });
  });
}

/** One use of a model. A chat model that is given several prompts at once makes a call for each. */
class ModelUse {
  readonly standIn: Model;
  private readonly scope = currentScope();
  private readonly calls: { call: Call; inner?: Promise<ModelResult> }[] = [];
  private name: unknown;
  private settings: unknown;
  /** LangChain's sum of the chunks so far. */
  private sum: Chunk | undefined;

  constructor(
    private readonly watcher: CallWatcher,
    private readonly model: Model,
    private readonly base: Model,
  ) {
    const replaced: Partial<Model> = {
      _generate: (input, ...rest) => this.generate(input, () => model._generate(input, ...rest)),
    };
    let canStream = false;
    for (const method of ["_streamResponseChunks", "_streamChatModelEvents"] as const) {
      // LangChain tells whether a model can stream by comparing these methods with its own. Chunks give events too.
      canStream ||= model[method] !== base[method];
      replaced[method] = canStream && base[method] ? (...given) => this.stream(method, given) : base[method];
    }
    const listen = (methods: string[], take: (result: unknown) => void) => {
      for (const method of methods) {
        Reflect.set(replaced, method, (...given: unknown[]) => {
          const result: unknown = Reflect.apply(Reflect.get(model, method) as () => unknown, model, given);
          take(result);
          return result;
        });
      }
    };
    listen(NAMING, (result) => (this.name = field(result, "ls_model_name")));
    listen(SETTINGS, (result) => (this.settings = result));
    this.standIn = standIn(model, replaced);
    keepScopeInQueue(field(model, "caller"));
  }

  /** LangChain completes each message after the model has returned it, so the call ends only here. */
  generated(generations: Chunk[][]): void {
    const outputs = generations.map(([first]) => first?.message ?? first?.text);
    const isBatchOfTexts = this.calls.length === 1 && outputs.length > 1;
    this.calls.forEach(({ call }, index) => call.succeeded(isBatchOfTexts ? outputs : outputs[index]));
  }

  streamed(isComplete: boolean): void {
    if (this.sum) Reflect.deleteProperty(this.sum, "concat");
    for (const { call } of this.calls) {
      if (isComplete) call.succeeded(this.sum?.message ?? this.sum?.text);
      else call.cancelled();
    }
  }

  threw(error: unknown): void {
    for (const { call, inner } of this.calls) {
      if (this.calls.length === 1 || !inner) call.threw(error);
      else {
        // The other prompts of a batch may have been answered.
        Promise.resolve(inner).then(
          ({ generations }) => call.succeeded(field(generations[0], "message")),
          (own: unknown) => call.threw(own),
        );
      }
    }
  }

  private start(input: unknown): { call: Call; details: CallDetails } | undefined {
    const named = [this.name, field(this.settings, "model"), field(this.model, "model")];
    const name = named.find((each): each is string => typeof each === "string" && each !== "");
    const settings = Object.fromEntries(fields(this.settings).filter(([, value]) => value !== undefined));
    const details: CallDetails = { kind: "model", name: name ?? classNameOf(this.model), input, settings };
    const call = this.watcher.calls.start(details, this.scope);
    if (call) this.calls.push({ call });
    return call && { call, details };
  }

  private generate(input: unknown[], work: () => Promise<ModelResult>): Promise<ModelResult> {
    const started = this.start(input.length === 1 && typeof input[0] === "string" ? input[0] : input);
    if (!started) return work();
    const entry = this.calls.at(-1)!;
    return (entry.inner = perform(this.watcher, started.call, started.details, work, resultOf));
  }

  private stream(method: "_streamResponseChunks" | "_streamChatModelEvents", given: Parameters<Streaming>) {
    const work = () => this.model[method]!(...given);
    const started = this.start(given[0]);
    if (!started) return work();
    const { call, details } = started;
    const { callControl } = this.watcher;
    const pending = callControl.beforeCall(call, details);
    const { base, model } = this;
    const keep = (whole: Chunk) => (this.sum = whole);
    async function* afterVerdict(verdict: NonNullable<typeof pending>) {
      const recorded = await recordedWork(callControl, call, verdict, chunkOf);
      if (!recorded) return yield* work();
      const whole = keep(await recorded());
      if (method === "_streamResponseChunks") {
        yield whole;
        return await given[2]?.handleLLMNewToken(whole.text, undefined, undefined, undefined, undefined, {
          chunk: whole,
        });
      }
      const _streamResponseChunks = () => eventChunksOf(whole) as never;
      yield* base[method]!.apply(standIn(model, { _streamResponseChunks }), given);
    }
    // A generator runs in the scope of whoever asks for its next chunk.
    return watchSteps(pending ? afterVerdict(pending) : within(call.scope, work), (_, step) => {
      const stepped = within(call.scope, step);
      const arrived = ({ done, value }: IteratorResult<unknown, unknown>) => {
        if (done) return;
        call.tokenArrived();
        if (!this.sum && isObject(value) && "concat" in value) this.followSum(value as Chunk);
      };
      Promise.resolve(stepped).then(arrived, () => {});
      return stepped;
    });
  }

  /** LangChain adds each chunk to the first. Adding them up a second time would double the cost of a stream. */
  private followSum(sum: Chunk): void {
    this.sum = sum;
    const value = (next: Chunk) => {
      Reflect.deleteProperty(sum, "concat");
      this.followSum(sum.concat!(next));
      return this.sum;
    };
    if (!Object.hasOwn(sum, "concat")) Reflect.defineProperty(sum, "concat", { value, configurable: true });
  }
}

interface Queue {
  add: (this: Queue, work: (...given: unknown[]) => unknown, ...rest: unknown[]) => unknown;
}

const hookedQueues = new WeakSet<object>();

/** Under `maxConcurrency`, a model's request waits in a queue, and would start in the scope of the one before it. */
function keepScopeInQueue(caller: unknown): void {
  const queue = field(caller, "queue");
  if (!isObject(queue) || !Number.isFinite(field(caller, "maxConcurrency"))) return;
  const base = prototypes(queue).find((prototype) => Object.hasOwn(prototype, "add")) as Queue | undefined;
  if (!base || hookedQueues.has(base)) return;
  hookedQueues.add(base);
  const { add } = base;
  override(base, "add", function (this: Queue, work, ...rest) {
    const scope = currentScope();
    return add.call(this, (...given) => within(scope, () => work(...given)), ...rest);
  });
}
