// Puts the probe between LangGraph's loop, runner and channels. Recording only listens to LangGraph's own promises:
// one more `await` would change the order in which the program's concurrent work takes turns.
import { breakOnCall } from "../v8";
import type { Run } from "../record/run";
import { hideOwnFrames } from "../stacks";
import type { Stops } from "../control/stops";
import type { TaskRecord } from "../record/tasks";
import type { Channel, Runnable, Task } from "../seam/internals";
import { firstSource, functionsOf } from "../seam/shape";
import { withNodeTimeout, withStepTimeout } from "../seam/timeouts";

/** `stops` is absent when the run is only recorded. */
export function installHooks(run: Run, stops: Stops | undefined): void {
  hookLoop(run, stops);
  hookRunner(run, stops);
  for (const [name, channel] of Object.entries(run.seam.loop.channels)) hookChannel(run, name, channel);
}

function observe<Result>(run: Run, promise: Promise<Result>, settled: (result?: Result, error?: unknown) => void) {
  promise.then(
    (result) => run.guard(() => settled(result)),
    (error: unknown) =>
      run.guard(() => {
        hideOwnFrames(error);
        settled(undefined, error);
      }),
  );
  return promise;
}

function hookLoop(run: Run, stops: Stops | undefined): void {
  const { loop } = run.seam;
  const tick = loop.tick.bind(loop);
  let ticking = false;
  const recordedTick = (params: unknown) => {
    run.guard(() => run.beforeMerge());
    ticking = true;
    const ticked = tick(params);
    const done = () => (ticking = false);
    ticked.then(done, done);
    return observe(run, ticked, (_, error) => run.afterMerge(error));
  };
  loop.tick = (params) => {
    if (!ticking) return stops ? stops.tick(() => recordedTick(params)) : recordedTick(params);
    // LangGraph ticks again by itself when every planned task has its writes already.
    run.guard(() => run.afterMerge());
    run.guard(() => run.beforeMerge());
    return tick(params);
  };

  const finish = loop.finishAndHandleError.bind(loop);
  loop.finishAndHandleError = (error) => {
    run.guard(() => hideOwnFrames(error));
    run.guard(() => run.beforeMerge());
    const finished = finish(error);
    const end = () => run.end(error);
    // A fault in the probe must not become an unhandled rejection, which would end the program.
    finished.then(end, end).catch((fault: unknown) => run.fault(fault));
    return finished;
  };

  for (const [method, kind] of [
    ["acceptPush", "call"],
    ["scheduleErrorHandler", "error"],
  ] as const) {
    const schedule = loop[method]?.bind(loop);
    if (!schedule) continue;
    loop[method] = (origin, ...rest) => {
      const scheduled = schedule(origin, ...rest);
      const add = (task: unknown) =>
        task && hookTask(run, stops, run.addTask(task as Task, { kind, from: [origin.name] }));
      if (typeof (scheduled as Partial<Promise<unknown>> | undefined)?.then !== "function")
        run.guard(() => add(scheduled));
      else void observe(run, scheduled as Promise<unknown>, add);
      return scheduled;
    };
  }
}

function hookRunner(run: Run, stops: Stops | undefined): void {
  const { runner } = run.seam;
  const tick = runner.tick.bind(runner);
  runner.tick = (options) => {
    run.guard(() => {
      for (const record of run.tasks.values()) hookTask(run, stops, record);
      run.beforeTasks();
    });
    if (!stops) return tick(options);
    return stops.runTasks(options?.timeout ? withStepTimeout(run.clock, () => tick(options)) : tick(options));
  };

  const commit = runner._commit.bind(runner);
  runner._commit = (task, error) => {
    // An idle timeout may still end such a task. Its error must not be stored with a later step, nor start a retry.
    if (stops?.step.abandoned.has(task)) return;
    // Listening to an attempt before it has settled would cut short the asynchronous stack of its error.
    const record = run.tasks.get(task);
    const end = (result: unknown, thrown: unknown) => {
      record?.settled(result, thrown);
      run.taskEnded(task, error);
    };
    run.guard(() => hideOwnFrames(error));
    if (record?.attempt && error === undefined) void observe(run, record.attempt, end);
    else run.guard(() => end(undefined, error));
    commit(task, error);
  };
}

function hookTask(run: Run, stops: Stops | undefined, record: TaskRecord): void {
  const { task } = record;
  const { proc } = task;
  if (stops?.into === record.id) breakInto(run, proc);
  if (record.hasRouter) hookRouterState(run, record);
  let invoke: Runnable["invoke"] = (input, config) => {
    if (stops?.step.abandoned.has(task)) return new Promise(() => {});
    run.guard(() => record.started());
    return (record.attempt = proc.invoke(input, config));
  };
  if (stops) invoke = withNodeTimeout(task, record.clock, stops.answering(record, invoke));
  task.proc = { invoke: stops && record.isCall ? afterCallStop(stops, record, proc, invoke) : invoke };
}

function afterCallStop(stops: Stops, record: TaskRecord, proc: Runnable, invoke: Runnable["invoke"]): typeof invoke {
  return (input, config) => {
    const stop = record.ran ? undefined : stops.beforeCall(record, () => firstSource(proc));
    if (!stop) return invoke(input, config);
    return stop.then(() => {
      if (stops.into === record.id) breakInto(stops.run, proc);
      return invoke(input, config);
    });
  };
}

function hookRouterState(run: Run, record: TaskRecord): void {
  const configurable = record.task.config?.configurable;
  const read = configurable?.__pregel_read;
  if (!configurable || !read) return;
  configurable.__pregel_read = (...selection) => {
    const state = read(...selection);
    run.guard(() => record.routerGiven(state));
    return state;
  };
}

/** Sets the breakpoint only as this task's node is called, since other tasks may share its function. */
function breakInto(run: Run, proc: Runnable): void {
  const node = proc.first;
  const targets = functionsOf(node);
  if (!node || targets.length === 0) return;
  const invoke: Runnable["invoke"] = (input, config) => {
    proc.first = node;
    const cancel = run.guard(() => breakOnCall(targets));
    return node.invoke(input, config).finally(cancel);
  };
  proc.first = Object.create(node, { invoke: { value: invoke } }) as Runnable;
}

function hookChannel(run: Run, name: string, channel: Channel): void {
  if (typeof channel.update !== "function") return;
  const update = channel.update.bind(channel);
  override(channel, "update", (values) => {
    const merge = run.guard(() => run.channelUpdating(name, values));
    if (!merge) return update(values);
    const { operator } = channel;
    if (operator) {
      channel.operator = (old, incoming) => {
        const result = operator.call(channel, old, incoming);
        run.guard(() => merge.reduced(incoming, result));
        return result;
      };
    }
    try {
      const updated = update(values);
      run.guard(() => merge.succeeded());
      return updated;
    } finally {
      if (operator) channel.operator = operator;
    }
  });

  if (!run.state.has(name)) return;
  // A router reads a copy of the channel with its node's writes merged, and a failure there never reaches the real one.
  const copy = channel.fromCheckpoint.bind(channel);
  override(channel, "fromCheckpoint", (checkpoint) => {
    const preview = copy(checkpoint);
    const updatePreview = preview.update.bind(preview);
    preview.update = (values) => {
      let failed = true;
      try {
        const updated = updatePreview(values);
        failed = false;
        return updated;
      } finally {
        if (failed) run.guard(() => run.previewFailed(name, values));
      }
    };
    return preview;
  });
}

/** Not enumerable, so that copies of the channel's fields leave it out. */
function override<Key extends keyof Channel>(channel: Channel, key: Key, value: Channel[Key]): void {
  Object.defineProperty(channel, key, { value, configurable: true, writable: true });
}
