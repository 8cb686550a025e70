import { shorten } from "../../base/text.ts";
import type { Context, Plugin } from "../../core/plugin.ts";
import type { ToolCall } from "../../core/tools.ts";
import { systemReason } from "../../system/files.ts";
import type { Snapshot } from "./snapshot.ts";
import type { StoredRun } from "./store.ts";

interface Memory {
  prompt?: string;
}

const LONGEST_PROMPT = 200;

/** Keeps a copy of each file before a call changes it, for `agent undo`. A run with no such call loads and writes nothing. */
export function undoKeeper(): Plugin<Memory> {
  const pending = new Map<string, { stored: StoredRun; before: Map<string, Snapshot> }>();
  const keyOf = ({ id }: ToolCall, { runId }: Context): string => `${runId} ${id}`;

  async function keep(call: ToolCall, ctx: Context<Memory>): Promise<void> {
    const [{ touchedBy }, { StoredRun }] = await Promise.all([import("./touched.ts"), import("./store.ts")]);
    const paths = touchedBy(call, ctx);
    if (paths.length === 0) return;
    const prompt = shorten(ctx.mask(ctx.state.prompt ?? call.tool), LONGEST_PROMPT);
    // A batch is taken back as one.
    const stored = await ctx.once(() => StoredRun.begin({ folder: ctx.cwd, prompt }));
    // What changed while the question waited is no change of the run's.
    const earlier = pending.get(keyOf(call, ctx));
    earlier?.stored.noteAfter(earlier.before);
    pending.delete(keyOf(call, ctx));
    try {
      pending.set(keyOf(call, ctx), { stored, before: stored.keep(paths) });
    } finally {
      if (pending.size === 0) stored.tidy();
    }
  }

  const failureOf = (call: ToolCall, ctx: Context<Memory>): Promise<string | undefined> =>
    keep(call, ctx).then(
      () => undefined,
      (error) => `No copy can be kept to undo it: ${systemReason(error)}.`,
    );

  return {
    name: "undo",
    // So that it sees a file after any other plugin has mended it.
    order: "last",
    state: () => ({}),
    predictApproval: () => undefined,

    onInput({ prompt }, { state }) {
      state.prompt = prompt;
    },

    async approveToolCall(call, ctx) {
      const ask = call.effect === "read" ? undefined : await failureOf(call, ctx);
      return ask === undefined ? undefined : { ask };
    },

    async afterApproval(call, ctx) {
      const deny = pending.has(keyOf(call, ctx)) ? await failureOf(call, ctx) : undefined;
      return deny === undefined ? undefined : { deny };
    },

    async onCallEnd({ wasMade }, call, ctx) {
      const { stored, before } = pending.get(keyOf(call, ctx)) ?? {};
      if (!stored || !before) return;
      const { isSame, snapshotOf, treeOf } = await import("./snapshot.ts");
      const made = [...before].flatMap(([path, old]) =>
        wasMade && old === null ? [...treeOf(path)].filter((one) => !before.has(one)) : [],
      );
      stored.noteBefore(new Map(made.map((path) => [path, null])));
      const after = wasMade ? new Map([...before.keys(), ...made].map((path) => [path, snapshotOf(path)])) : before;
      stored.noteAfter(after);
      pending.delete(keyOf(call, ctx));
      const change = ctx.calls.at(-1)?.change;
      if (change && [...before].some(([path, old]) => !isSame(old, after.get(path)))) change.undo = stored.id;
      if (pending.size === 0) stored.tidy();
    },
  };
}
