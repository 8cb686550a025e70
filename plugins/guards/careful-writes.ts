import { basename, resolve } from "node:path";
import {
  type CallRecord,
  type Concern,
  type Context,
  callKey,
  counted,
  diffOf,
  EDIT_CALLER,
  type Hold,
  isDryRun,
  type Plugin,
  plainText,
  type ToolCall,
  wordsOf,
} from "#plugin-api";
import { statementsOf } from "../lib/sql/calls.ts";
import { isAtRisk, writeAsJudged } from "./careful-writes/as-judged.ts";
import { damageTo } from "./careful-writes/damage.ts";
import { isSmallEdit, losesMost, removedLines, tryEdits, withLineEndsOf } from "./careful-writes/difference.ts";
import { type FirstTexts, fileLostBy, noteFirstTexts } from "./careful-writes/net-effect.ts";
import { isOwnTool, type OldContent, oldContentOf } from "./careful-writes/old-content.ts";

interface Memory {
  prompt: string;
  /** What each file held when this run first came to it, so that several small losses add up. */
  originals: Map<string, string>;
  /** Hashes of the texts that this run has found or written. What someone else has changed is not its loss. */
  ownTexts: Set<unknown>;
  /** The same as `originals`, for the files on this disk, and also for those that were only moved or deleted. */
  firstTexts: FirstTexts;
  canUndo: boolean;
  /** Of the write that is on its way. */
  pending?: {
    id: string;
    old: OldContent | "none" | "unknown";
    concern?: Concern;
    mayDiffer?: boolean;
    wasMended?: boolean;
  };
}

const LONGEST_SUGGESTED = 1000;
const GAP = /^\s*(<[^<>]*>|\[[\w ]*\]|\$?\{+[\w. ]*\}+|\.\.\.)?\s*$/;
/** With one of these, a content replaces some part of a file, and which is the server's own affair. */
const NAMES_PART = /^((start|end)_?)?(line|offset|position)|^(start|end|target|heading|section)$/i;

const hashOf = (text: string): unknown => Bun.hash(plainText(text).trimEnd());
const hold = (held: string, text: string): Hold => ({ held, result: { text: `Not run: ${text}`, isError: true } });
const forPerson = (ask: string): Concern => ({ ask, unlessAllowedByName: true });

/** Whether the server's own word, or an argument, says that nothing is replaced. */
function onlyAdds({ tool, roles, arguments: args, inputSchema }: ToolCall): boolean {
  const ADDS = /^(append|prepend)$/i;
  // A server ignores an argument that it does not take.
  const options = Object.keys(inputSchema.properties ?? args).filter(
    (key) => key !== roles.content && !roles.places.includes(key),
  );
  return (
    wordsOf(tool).some((word) => ADDS.test(word)) ||
    options.some((key) => ADDS.test(String(args[key])) || (ADDS.test(key) && args[key] === true))
  );
}

/** The file whose text the model's call would replace or edit. */
function fileOf(call: ToolCall): string | undefined {
  const { roles, arguments: args } = call;
  const path = roles.places.map((key) => args[key]).findLast((place) => typeof place === "string");
  const writes =
    typeof args[roles.content ?? ""] === "string" ||
    (args[roles.edit?.list ?? roles.edit?.before ?? ""] ?? false) !== false;
  return writes && !call.caller && call.effect === "change" && !isDryRun(call) && !onlyAdds(call) ? path : undefined;
}

/** Whether the model has all of the text before it, in one piece. */
function hasSeen(text: string, { sent }: Context<Memory>): boolean {
  const written = sent.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));
  const plain = (some: string): string => plainText(some).replaceAll("\r", "\n");
  const wanted = plain(text).trim();
  return [...sent.map(({ text }) => text), ...written.flatMap((call) => Object.values(call.arguments))].some(
    (seen) => typeof seen === "string" && plain(seen).includes(wanted),
  );
}

/** A read of the same reply that the content may depend on: the prompt names what it reads, or the content is a gap. */
function awaitedRead(content: string, ctx: Context<Memory>): CallRecord | undefined {
  const isNamed = (target: string): boolean => ctx.state.prompt.includes(basename(target));
  const read = ctx.calls.findLast((made) => made.step === ctx.step && !made.caller && made.likelyEffect === "read");
  return read && (GAP.test(content) || read.targets.some(isNamed)) && !(content.trim() && hasSeen(content, ctx))
    ? read
    : undefined;
}

function showing(path: string, { forModel }: OldContent, ctx: Context): string {
  return ctx.countTokens(forModel) < ctx.tokensLeft / 3
    ? `${path} holds:\n${forModel.trimEnd()}\n`
    : `${path} is too long to be written whole, so change it with an edit.`;
}

/** Recorded, since a replay has neither the disk nor an undo. */
const canUndo = async ({ file }: OldContent, ctx: Context<Memory>): Promise<boolean> =>
  (await ctx.recorded("undoable", () => String(ctx.state.canUndo && file !== undefined))) === "true";

/** Only after a move or a deletion can a call lose more than its own diff shows. */
async function netLossOf(call: ToolCall, ctx: Context<Memory>): Promise<Concern | undefined> {
  const hasRemoved = ctx.calls.some(
    ({ change, targets }) => change && !change.lines && !change.verb && targets.length > 0,
  );
  if (!hasRemoved || call.caller || call.effect === "read" || call.roles.places.length === 0) return undefined;
  const isLoss = (before: string, after: string): boolean =>
    losesMost(before, after) && !(ctx.state.canUndo && isSmallEdit(before, after) && hasSeen(before, ctx));
  const name = await ctx.recorded("lost", () => fileLostBy(call, ctx.state.firstTexts, ctx, isLoss) ?? "");
  return name ? forPerson(`With the earlier calls of this run, it would lose most of what ${name} held.`) : undefined;
}

/** Judges a write by its diff. It is sent back once, or gets a concern for a person, or is fine. */
async function judge(
  call: ToolCall,
  path: string,
  old: OldContent,
  text: string,
  ctx: Context<Memory>,
): Promise<Hold | Concern | undefined> {
  if (/[\0\ufffd]/.test(old.text))
    return { ask: `${path} is not UTF-8, so writing it as text would damage characters that are not meant to change.` };
  const original = ctx.state.originals.get(resolve(ctx.cwd, path)) ?? "";
  const removed = removedLines(old.text, text).filter((line) => line.trim());
  if (removed.length === 0) return undefined;
  const isByCode = ctx.calls.some(
    ({ caller, step, targets }) => caller === EDIT_CALLER && step === ctx.step && targets.includes(path),
  );
  const isUnread = typeof call.arguments[call.roles.content ?? ""] === "string" && !isByCode && !hasSeen(old.text, ctx);
  // What the run itself has made, it may also replace.
  const isLoss =
    original !== "" &&
    (losesMost(old.text, text) || losesMost(original, text)) &&
    !(!isUnread && isSmallEdit(original, text) && (await canUndo(old, ctx)));
  const held = ctx.calls.filter(
    ({ held, targets }) => (held === "loss" || held === "unread") && targets.includes(path),
  );
  const isInsisting = held.some((earlier) => callKey(earlier) === callKey(call));
  if (!isUnread && !isLoss && !isInsisting) return undefined;

  const loss = `It would remove ${counted(removed.length, "line")} of ${path}, which has ${removedLines(old.text, "").length}.`;
  const isAskedAnyway = !ctx.tools.some(
    (tool) => tool.server === call.server && tool.tool === call.tool && ctx.runsAtOnce(tool),
  );
  // Nobody should have to refuse what a small model mends when it is told.
  if (held.length === 0 && (ctx.toolMode === "guided" || (isUnread && !isAskedAnyway))) {
    const isAllNew = removed.length === removedLines(old.text, "").filter((line) => line.trim()).length;
    const joined = `${old.forModel.trimEnd()}\n${text}`;
    const advice =
      isAllNew && call.roles.content && joined.length <= LONGEST_SUGGESTED
        ? `To add to it, the ${call.roles.content} is ${JSON.stringify(joined)}`
        : "Make the call again, and include whatever must stay.";
    return hold(isLoss ? "loss" : "unread", `${loss} ${showing(path, old, ctx)}\n${advice}`);
  }
  // What was read in part and is written back whole is never what a rule for the tool meant.
  const wasReadInPart =
    isUnread && ctx.calls.some((made) => !made.caller && made.effect === "read" && made.targets.includes(path));
  return wasReadInPart
    ? { ask: `${loss} The model has read only a part of it.` }
    : forPerson(isUnread ? `${loss} The model has not read it.` : loss);
}

/** Keeps a call from losing most of a file or a whole table, or what the model has not read. On by default. */
export function carefulWrites({ canUndo }: { canUndo: boolean }): Plugin<Memory> {
  return {
    name: "careful-writes",
    // So that it judges the final arguments, by what the model was really sent.
    order: "last",
    state: () => ({ prompt: "", originals: new Map(), ownTexts: new Set(), firstTexts: new Map(), canUndo }),
    predictApproval: () => undefined,

    onInput({ prompt }, { state }) {
      state.prompt = prompt;
      state.originals.clear();
      state.ownTexts.clear();
      state.firstTexts.clear();
    },

    async beforeToolCall(call, ctx) {
      const path = fileOf(call);
      if (path === undefined) return;
      const key = call.roles.content ?? "";
      const content = call.arguments[key];
      const read = typeof content === "string" && awaitedRead(content, ctx);
      if (read) return hold("early", `you wrote this before ${read.tool} gave its result. Make the call again.`);

      const isPartial = typeof content === "string" && Object.keys(call.arguments).some((key) => NAMES_PART.test(key));
      const old = isPartial ? "unknown" : await oldContentOf(call, path, ctx);
      const unknown = forPerson(`What it would replace in ${path} cannot be read.`);
      ctx.state.pending = { id: call.id, old, concern: old === "unknown" ? unknown : undefined };
      const { originals, ownTexts } = ctx.state;
      const [name, found] = [resolve(ctx.cwd, path), typeof old === "string" ? "" : old.text];
      if (old !== "unknown" && !(originals.has(name) && (old === "none" || ownTexts.has(hashOf(found)))))
        originals.set(name, found);
      ownTexts.add(hashOf(found)).add(typeof content === "string" && hashOf(content));
      if (old === "none" && typeof content === "string" && content) return { lines: (await diffOf("", content)).lines };
      if (typeof old === "string") return;

      const isWhole = typeof content === "string";
      const tried = isWhole ? { text: withLineEndsOf(old.text, content) } : tryEdits(call, old.text);
      if ("fault" in tried) return hold("mismatch", `${tried.fault} ${showing(path, old, ctx)}`);
      ownTexts.add(hashOf(tried.text));
      // In place, so that a held call's record has the arguments by which a second try is known.
      if (isWhole) call.arguments = { ...call.arguments, [key]: tried.text };
      const verdict = await judge(call, path, old, tried.text, ctx);
      if (verdict && "result" in verdict) return verdict;
      const damage = damageTo(path, old.text, tried.text);
      const isInsisting = ctx.calls.some((made) => made.held === "damage" && callKey(made) === callKey(call));
      if (damage && !verdict && !isInsisting) return hold("damage", damage);
      const mayDiffer = isAtRisk(call, old.text);
      const risk =
        mayDiffer && !old.file && `This server's edit may change more of ${path} than is shown, such as its line ends.`;
      const concern = damage || risk;
      Object.assign(ctx.state.pending, {
        concern: verdict ?? (concern ? forPerson(concern) : undefined),
        mayDiffer,
      });
      return diffOf(old.text, tried.text);
    },

    approveToolCall(call, ctx) {
      const { pending } = ctx.state;
      const whole = call.caller ? undefined : statementsOf(call).find(({ isWholeTable }) => isWholeTable);
      if (whole) return forPerson(`This ${whole.verb} takes in all of ${whole.table ?? "a table"}.`);
      return (pending?.id === call.id && pending.concern) || netLossOf(call, ctx);
    },

    async afterApproval(call, ctx) {
      const { pending } = ctx.state;
      const path = fileOf(call);
      if (pending?.id !== call.id || pending.old === "unknown" || path === undefined) return;
      const now = await oldContentOf(call, path, ctx);
      if (Bun.deepEquals(now, pending.old)) return;
      const content = typeof now === "string" ? "" : ` ${showing(path, now, ctx)}`;
      return hold("stale", `${path} was changed by someone else while this waited for approval.${content}`);
    },

    async wrapToolCall(call, next, ctx) {
      if (call.effect === "read") return next();
      const pending = ctx.state.pending?.id === call.id ? ctx.state.pending : undefined;
      const path = fileOf(call);
      noteFirstTexts(call, ctx.state.firstTexts, ctx, typeof pending?.old === "object" ? pending.old.text : undefined);
      if (!pending || path === undefined) return next();
      const { wasMended, result } = await writeAsJudged(call, path, pending.old, next, ctx);
      pending.wasMended = wasMended;
      return result;
    },

    async onCallEnd({ wasMade }, call, ctx) {
      const { id, old, mayDiffer, wasMended } = ctx.state.pending ?? {};
      const isLocal = typeof old === "object" && old.file;
      if (id !== call.id || !wasMade || !ctx.calls.at(-1)?.change || !mayDiffer || !isLocal || isOwnTool(call, ctx))
        return;
      if (await ctx.recorded("mended", () => (wasMended ? "mended" : "")))
        ctx.notice(
          `${call.server} changed more of ${fileOf(call)} than the edit said, such as its line ends. That was put back.`,
          "edit_mended",
        );
    },

    onAnswer(_draft, { calls, fail }) {
      const isOver = (path = ""): boolean =>
        calls.some((made) => made.targets.includes(path) && (made.change || made.held === "refused"));
      const lossy = calls.find(({ held, targets }) => held === "loss" && !isOver(targets.at(-1)));
      const message = `The write to ${lossy?.targets.at(-1)} was not made: losing most of it needs a person's approval.`;
      if (lossy) fail(message, "needs_approval");
    },
  };
}
