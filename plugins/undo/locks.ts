import type { Plugin } from "#plugin-api";
import { mayChange } from "../lib/sql/calls.ts";
import type { UndoOptions } from "./options.ts";

/** Calls that may change the same files take turns, across records and processes, since a server reads a file and then writes it. */
export function callLocks(options: UndoOptions): Plugin {
  const holders = new Set<string>();
  return {
    name: "locks",
    order: "last",

    async wrapToolCall(call, next, ctx) {
      // A call that a tool makes would wait for that tool.
      if (!mayChange(call) || holders.has(ctx.runId)) return next();
      const [{ scopeOf }, { lockPaths }] = await Promise.all([
        import("./scope.ts"),
        import("../lib/disk/path-locks.ts"),
      ]);
      const { roots, kind } = scopeOf(call, ctx, options);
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
