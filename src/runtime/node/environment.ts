import type { ProbeEvent } from "../protocol";

/** Finds the environment variables that the debugger has not been told of, so that it can redact their secrets. */
export class EnvironmentWatch {
  private readonly told = new Map<string, string>();

  /** An `environment` event as a line of the protocol, or "" if no variable has a new value. */
  changes(): string {
    const variables: [string, string][] = [];
    const { env } = process;
    // Unlike `Object.entries`, this asks the operating system for each variable only once.
    for (const name of Object.getOwnPropertyNames(env)) {
      const value = env[name];
      if (typeof value !== "string" || this.told.get(name) === value) continue;
      this.told.set(name, value);
      variables.push([name, value]);
    }
    const event: ProbeEvent = { type: "environment", variables };
    return variables.length > 0 ? `${JSON.stringify(event)}\n` : "";
  }
}
