// `stops` has no reducer, so each node's list replaces the one before and only the last stop is left.
import { Annotation, START, StateGraph } from "@langchain/langgraph";

const Trip = Annotation.Root({
  city: Annotation<string>,
  stops: Annotation<string[]>,
});

const graph = new StateGraph(Trip)
  .addNode("morning", (trip) => ({ stops: [`${trip.city} market`] }))
  .addNode("afternoon", (trip) => ({ stops: [`${trip.city} museum`] }))
  .addNode("evening", (trip) => ({ stops: [`${trip.city} harbour`] }))
  .addEdge(START, "morning")
  .addEdge("morning", "afternoon")
  .addEdge("afternoon", "evening")
  .compile();

const { stops } = await graph.invoke({ city: "Lisbon" });
console.log(stops.join(", "));
