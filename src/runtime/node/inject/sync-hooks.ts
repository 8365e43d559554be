import Module, {
  type LoadFnOutput,
  type LoadHookContext,
  type ResolveFnOutput,
  type ResolveHookContext,
} from "node:module";

type Hook<Context, Output> = (
  target: string,
  context: Context,
  next: (target: string, context: Context) => Output,
) => Output;

interface Hooks {
  resolve?: Hook<ResolveHookContext, ResolveFnOutput>;
  load?: Hook<LoadHookContext, LoadFnOutput>;
}

/** By major version, the first minor one whose `registerHooks` is known to work beside another loader. */
const RELIABLE_FROM: Record<number, number> = { 22: 24, 23: Infinity, 24: 12, 25: 2 };

const { registerHooks } = Module as unknown as { registerHooks?: (hooks: Hooks) => void };

export const hasSyncHooks = registerHooks !== undefined;

/** Registers module hooks that need no loader thread, if this Node can be trusted with them. */
export function trySyncHooks(hooks: Hooks): boolean {
  const [major, minor] = process.versions.node.split(".").map(Number) as [number, number];
  if (!registerHooks || minor < (RELIABLE_FROM[major] ?? 0)) return false;
  registerHooks(hooks);
  return true;
}
