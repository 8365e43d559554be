/** Null removes a variable. */
export type Variables = Record<string, string | null>;

/** Put before what the variable already holds, as for PATH or NODE_OPTIONS. */
export interface Prefix {
  name: string;
  value: string;
  separator: string;
}

/** What to run. `env` holds only changes to the environment, since a terminal has an environment of its own. */
export interface Command {
  executable: string;
  /** The setting to blame if the executable cannot be started. */
  setting: string;
  args: string[];
  cwd: string;
  env: Variables;
  /** Set only where the inherited environment lacks them. */
  defaults?: Variables;
  prefixes: Prefix[];
}

export function environmentFor(
  { env, defaults = {}, prefixes = [] }: Pick<Command, "env" | "defaults"> & { prefixes?: Prefix[] },
  inherited: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): NodeJS.ProcessEnv {
  const result = { ...inherited };
  // An editor sets this for its own helpers. Left in place, it would make any Electron app that the program starts run as Node.
  delete result.ELECTRON_RUN_AS_NODE;
  const spelling = (name: string): string =>
    (platform === "win32" && Object.keys(result).find((key) => key.toUpperCase() === name.toUpperCase())) || name;
  for (const [name, value] of Object.entries(defaults)) if (value !== null) result[spelling(name)] ??= value;
  for (const [name, value] of Object.entries(env)) {
    if (value === null) delete result[spelling(name)];
    else result[spelling(name)] = value;
  }
  for (const { name, value, separator } of prefixes) {
    result[spelling(name)] = [value, result[spelling(name)]].filter(Boolean).join(separator);
  }
  return result;
}
