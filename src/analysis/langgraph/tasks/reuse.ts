// Reuses what a node or router was found to do: in other graphs, under other conditions, and after an edit.
import { assume, collectingSubjects, type Path, SET_UP_MARK } from "../../interpreter/core/conditions";
import type { Machine } from "../../interpreter/core/machine";
import { capturesOf } from "../../interpreter/operations/captures";
import { narrow } from "../../interpreter/operations/choices";
import { ResultCache } from "../../interpreter/operations/result-cache";
import type { Behaviour } from "../../model/graph";
import { followInTwoPasses, type Task } from "./behaviour";

/** What a function does when nothing is known about the conditions under which it was added. */
interface General {
  behaviour: Behaviour;
  /** The values that the function tests. */
  subjects: Set<string>;
  /** Set if some of `subjects` are numbered by this machine, so that no other can compare them with its conditions. */
  machine?: WeakRef<Machine>;
}

const behaviours = new ResultCache<General>();

function testsAny(path: Path, subjects: Set<string>): boolean {
  return path.some(({ test }) => subjects.has(test.subject));
}

export function behaviourOf(m: Machine, task: Task): Behaviour {
  const value = narrow(task.action.value, task.path);
  const captures = capturesOf(m, value, task.stateClass);
  if (!captures || value.kind !== "function") return followInTwoPasses(m, task)[0];

  const isConditional = task.path.length > 0;
  const follow = (): [General, boolean] => {
    const path = isConditional ? assume([], m.freshTest(), true) : [];
    const asked = new Set<string>();
    const general = { ...task, action: { ...task.action, value }, path, captures };
    const [behaviour, isCacheable] = collectingSubjects(asked, () => followInTwoPasses(m, general));
    // The task's own unknowns, which are most of them, cannot be conditions of the graph.
    const subjects = new Set(
      [...asked].filter((subject) => !/^#\d/.test(subject) && subject !== path[0]?.test.subject),
    );
    const isNumbered = [...subjects].some((subject) => subject.includes(SET_UP_MARK));
    return [{ behaviour, subjects, machine: isNumbered ? new WeakRef(m) : undefined }, isCacheable];
  };
  const { behaviour, subjects } = behaviours.getOrCompute(
    m,
    value.syntax.body,
    JSON.stringify([task.cacheKey, isConditional, ...task.types]) + captures.key,
    follow,
    ({ machine }) => !machine || !task.isInConditionalGraph || machine.deref() === m,
  );
  return testsAny(task.path, subjects) ? followInTwoPasses(m, task)[0] : behaviour;
}
