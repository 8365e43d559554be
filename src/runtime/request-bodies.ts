// A chat sends its whole history in each request, so a probe may leave out the start that two requests have in common.
import { commonLength } from "../common/common-length";
import type { ProbeEvent } from "./protocol";

/** A shorter body costs little to send whole, and a tool's request between two of a model's must not be their base. */
const LONG_BODY = 8192;

/** One end of a connection. It must be given every event, in order. */
export class RequestBodies {
  private latest = "";

  shorten(event: ProbeEvent): ProbeEvent {
    if (event.type !== "http" || !event.body || !("text" in event.body)) return event;
    const [before, { text }] = [this.latest, event.body];
    if (text.length < LONG_BODY) return event;
    this.latest = text;
    const most = Math.min(before.length, text.length);
    const kept = commonLength(most, (from, to) => before.slice(from, to) === text.slice(from, to));
    return { ...event, kept, body: { text: text.slice(kept) } };
  }

  restore(event: ProbeEvent): ProbeEvent {
    if (event.type !== "http" || event.kept === undefined || !event.body || !("text" in event.body)) return event;
    const { kept, ...whole } = event;
    this.latest = this.latest.slice(0, kept) + event.body.text;
    return { ...whole, body: { text: this.latest } };
  }
}
