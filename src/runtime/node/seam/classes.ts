import { searchNear } from "../values/classes";
import { field, prototypes } from "../values/reflect";

/** The module of the first method imports `interrupt`, and that of the second `Command`. */
const METHODS = ["_runLoop", "attachNode"];

export function searchNearGraph(graph: object): void {
  for (const prototype of prototypes(graph)) for (const method of METHODS) searchNear(field(prototype, method));
}
