import { type Command, type Context, type Plugin, shorten } from "#plugin-api";
import { mayChange } from "../lib/sql/calls.ts";
import type { Journal } from "./journal.ts";
import type { UndoOptions } from "./options.ts";
import type { CallLine } from "./store.ts";

interface Memory {
  prompt?: string;
  /** The calls that a person was told could not be undone. */
  accepted: Set<string>;
  /** The calls that have run, until they have ended. */
  watched: Map<string, { journal: Journal; line?: CallLine }>;
}

const LONGEST_PROMPT = 200;

const noCopy = (reason: string): string => `No copy can be kept to undo it: ${reason}.`;

/** A batch is taken back as one. */
async function journalOf(ctx: Context<Memory>, tool: string, options: UndoOptions): Promise<Journal> {
  const [{ Journal }, { fingerprintsOf }] = await Promise.all([import("./journal.ts"), import("./fingerprints.ts")]);
  const prompt = shorten(ctx.mask(ctx.state.prompt ?? tool), LONGEST_PROMPT);
  return ctx.once(
    () => new Journal({ folder: ctx.cwd, prompt, secrets: fingerprintsOf(options.secrets) }),
    (journal) => journal.close(),
  );
}

export const undoCommand: Command = {
  name: "undo",
  summary: "Take back what the latest run did to files",
  flags: { list: { type: "boolean" } },
  run: async (input, ctx) => (await import("./command.ts")).runUndo(input, ctx),
};

/** Writes down what each call changes, for `agent undo`. A run that only reads loads and writes nothing. */
export function undo(options: UndoOptions): Plugin<Memory> {
  return {
    name: "undo",
    order: "last",
    state: () => ({ accepted: new Set(), watched: new Map() }),
    commands: [undoCommand],
    predictApproval: () => undefined,

    onInput({ prompt }, { state }) {
      state.prompt = prompt;
    },

    async approveToolCall(call, ctx) {
      if (!mayChange(call)) return;
      const [{ scopeOf }, { predictUndo }] = await Promise.all([import("./scope.ts"), import("./predict.ts")]);
      const { obstacle, warning } = predictUndo(scopeOf(call, ctx, options));
      if (warning) ctx.notice(warning, "no_undo");
      if (!obstacle) return;
      ctx.state.accepted.add(call.id);
      return { ask: noCopy(obstacle) };
    },

    async wrapToolCall(call, next, ctx) {
      if (!mayChange(call)) return next();
      const [{ scopeOf }, { NoCopy }] = await Promise.all([import("./scope.ts"), import("./journal.ts")]);
      const [journal, scope] = [await journalOf(ctx, call.tool, options), scopeOf(call, ctx, options)];
      const mayGoUncopied = ctx.state.accepted.has(call.id) || !scope.roots.some(({ rank }) => rank === "required");
      try {
        const { result, line } = await journal.watch(
          { tool: `${call.server}/${call.tool}`, scope, mayGoUncopied },
          next,
        );
        ctx.state.watched.set(call.id, { journal, line });
        return result;
      } catch (error) {
        if (!(error instanceof NoCopy)) throw error;
        ctx.fail(`${call.tool} was not run. ${noCopy(error.message)}`, "needs_approval");
        return { text: `Not run. ${noCopy(error.message)}`, isError: true };
      }
    },

    onCallEnd({ wasMade }, call, { state, calls, notice }) {
      const { journal, line } = state.watched.get(call.id) ?? {};
      const { change } = calls.at(-1) ?? {};
      state.watched.delete(call.id);
      state.accepted.delete(call.id);
      if (!wasMade || !mayChange(call)) return;
      if (line?.sawNothing && !change) journal?.dismiss(line);
      if (change && line?.changes?.length) change.undo = journal?.run?.id;
      else if (line?.changes?.length)
        notice(`${line.tool} has changed files all the same. agent undo shows them.`, "files_changed");
      const gap =
        journal?.run && (line || !change) ? journal.run.gaps[0] : change && "The call could not be written down.";
      // A later call's gap keeps a plain `agent undo` from the earlier changes too.
      for (const made of calls) if (made.change) made.change.undoGap = gap;
    },
  };
}
