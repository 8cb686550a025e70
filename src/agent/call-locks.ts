import type { Config } from "../config/schema.ts";
import { mayChange } from "../core/call/record.ts";
import type { Plugin } from "../core/plugin.ts";

/** Calls that may change the same files take turns, across records and processes, since a server reads a file and then writes it. */
export function callLocks(config: Config): Plugin {
  const holders = new Set<string>();
  return {
    name: "locks",
    order: "last",

    async wrapToolCall(call, next, ctx) {
      // A call that a tool makes would wait for that tool.
      if (!mayChange(call) || holders.has(ctx.runId)) return next();
      const [{ scopeOf }, { lockPaths }] = await Promise.all([
        import("./undo/scope.ts"),
        import("../system/path-locks.ts"),
      ]);
      const { roots, kind } = scopeOf(call, ctx, config);
      if (kind === "open" || roots.length === 0) return next();
      using _locks = await lockPaths(
        roots.map(({ path }) => path),
        ctx.signal,
      );
      holders.add(ctx.runId);
      return await next().finally(() => holders.delete(ctx.runId));
    },
  };
}
