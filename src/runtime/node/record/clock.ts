import { performance } from "node:perf_hooks";
import timers from "node:timers";

const { setTimeout, clearTimeout } = timers;

/** Time that stands still while the debugger holds a run. */
export class Clock {
  private holds = 0;
  private heldSince = 0;
  private heldFor = 0;
  private readonly cancels = new Set<() => void>();

  get isHeld(): boolean {
    return this.holds > 0;
  }

  now(): number {
    return (this.isHeld ? this.heldSince : performance.now()) - this.heldFor;
  }

  /** The result lets it run on. */
  hold(): () => void {
    if (this.holds++ === 0) this.heldSince = performance.now();
    return () => {
      if (--this.holds === 0) this.heldFor += performance.now() - this.heldSince;
    };
  }

  /** The result cancels the call. */
  after(milliseconds: number, call: () => void, { keepAlive }: { keepAlive: boolean }): () => void {
    const due = this.now() + milliseconds;
    let timer: NodeJS.Timeout;
    const wait = () => {
      timer = setTimeout(() => (this.isHeld || this.now() < due ? wait() : call()), Math.max(due - this.now(), 5));
      if (!keepAlive) timer.unref();
    };
    wait();
    const cancel = () => {
      clearTimeout(timer);
      this.cancels.delete(cancel);
    };
    this.cancels.add(cancel);
    return cancel;
  }

  cancelAll(): void {
    for (const cancel of this.cancels) cancel();
  }
}
