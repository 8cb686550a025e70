import { type Context, callKey, type Hold, isSmall, type Plugin, type ToolCall, wordsOf } from "#plugin-api";
import {
  describeUnseen,
  isCopy,
  isExampleFile,
  isGiven,
  isListed,
  isMadeUp,
  isRequested,
  isUnlisted,
  namesOneThing,
  type Seen,
  type Value,
  valuesOf,
  wasSeen,
} from "./values/origin.ts";

interface Memory {
  /** The user's request, as the hooks let the model have it. */
  request?: string;
  /** The values that took the place of others, by their call's id. */
  replaced: Map<string, string>;
}

const LONGEST_REREAD = 600;

function seenBy({ sent, state, servers }: Context<Memory>, { server }: ToolCall): Seen {
  state.request ??= sent.findLast(({ role }) => role === "user")?.text ?? "";
  const { request } = state;
  // An error quotes the value that it finds fault with.
  const others = sent.filter(
    (message) =>
      message.role !== "assistant" && message.text !== request && !(message.role === "tool" && message.isError),
  );
  const instructions = servers.find(({ name }) => name === server)?.instructions?.trim() ?? "";
  return { request, results: others.map(({ text }) => text).join("\n"), instructions };
}

/** Whether the request is all that the values can follow from, so that the model can judge them by that alone. */
function restsOnRequest({ sent, calls }: Context, { request }: Seen): boolean {
  const before = sent.slice(
    0,
    sent.findLastIndex(({ text }) => text === request),
  );
  return (
    before.every(({ role }) => role !== "assistant") &&
    !calls.some(({ caller, status, likelyEffect }) => !caller && status === "ok" && likelyEffect === "read")
  );
}

/** An optional value that the request does not give, and that names no single thing. */
const isSpareFilter = (value: Value, seen: Seen): boolean =>
  value.isOptional && !namesOneThing(value, seen) && !isRequested(value, seen);

/** Gives nothing unless one value is suspect. Then each optional one that the request lacks is doubtful too. */
function doubtfulOf(call: ToolCall, seen: Seen, ctx: Context): Value[] {
  const all = valuesOf(call);
  const hasFailed = ctx.calls.some(({ tool, status, held }) => tool === call.tool && status === "error" && !held);
  // One that the request does not name is not enough to go on while the call may work as it is.
  const target = all.some(
    (value) => namesOneThing(value, seen) && !isListed(value) && (hasFailed || isRequested(value, seen)),
  );
  // Beside the name of one thing, a filter that the request does not give can only spoil the call.
  const isExtra = (value: Value): boolean =>
    target ? isSpareFilter(value, seen) : value.isOptional && !isGiven(value, seen);
  const isSuspect = (value: Value): boolean =>
    isMadeUp(value, seen) ||
    isCopy(value, all, seen) ||
    (value.isOptional && isUnlisted(value)) ||
    (isSmall(ctx.model) && isExtra(value) && !value.isNumber && !value.schema.includes(`"default":"${value.text}"`));
  return all.some(isSuspect) ? all.filter((value) => isSuspect(value) || isExtra(value)) : [];
}

/** Without a filter a change might reach everything, so another must be left. One that destroys must name a single thing. */
const staysNarrow = (call: ToolCall, seen: Seen): boolean =>
  call.effect === "read" ||
  valuesOf(call).some(
    (value) => value.isOptional && (call.annotations.destructiveHint ? namesOneThing : isGiven)(value, seen),
  );

/** The arguments once the model has read the request again. Gives nothing where that cannot settle the doubts. */
async function checkedArguments(
  call: ToolCall,
  doubtful: Value[],
  seen: Seen,
  ctx: Context,
): Promise<ToolCall["arguments"] | undefined> {
  const isFile = (value: Value): boolean => isExampleFile(value, seen);
  // Which file the request names does not depend on what has come since.
  const asked = restsOnRequest(ctx, seen) ? doubtful : doubtful.filter(isFile);
  const needsOther = doubtful.some((value) => !value.isOptional && !isFile(value));
  if (needsOther || asked.length === 0 || seen.request.length > LONGEST_REREAD) return undefined;
  const said = await (await import("./values/reread.ts")).reread(call, asked, seen, ctx);
  const isNarrow = staysNarrow({ ...call, arguments: said }, seen);
  const args = isNarrow ? said : { ...call.arguments, ...said };
  const isOpen = (value: Value): boolean => isFile(value) || (!(value.key in said) && isMadeUp(value, seen));
  return valuesOf({ ...call, arguments: args }).some(isOpen) ? undefined : args;
}

async function sentBack(call: ToolCall, seen: Seen, ctx: Context): Promise<Hold | undefined> {
  const madeUp = valuesOf(call).filter((value) => isMadeUp(value, seen));
  if (madeUp.length === 0 || ctx.calls.some(({ held }) => held === "made-up")) return undefined;
  const faults = await Promise.all(madeUp.map((value) => describeUnseen(value, seen, ctx)));
  if (madeUp.some(({ isOptional }) => isOptional))
    faults.push("Leave out an optional argument that the request does not give.");
  return { result: { text: `Not run: ${faults.join(" ")}\nCall it again.`, isError: true }, held: "made-up" };
}

async function adviceOnFailure(call: ToolCall, seen: Seen, ctx: Context): Promise<string[]> {
  const texts = valuesOf(call).filter(({ isNumber }) => !isNumber);
  const extra = texts.filter((value) => isSpareFilter(value, seen));
  // Where the error names a value, doubts about the others would only lead the model astray.
  const blamed = texts.filter(({ text }) => ctx.calls.at(-1)?.text.includes(text));
  const unseen = (blamed.length > 0 ? blamed : texts).filter(
    (value) => !extra.includes(value) && !isListed(value) && !wasSeen(value, seen),
  );
  const keys = [...new Set(extra.map(({ key }) => key))];
  return [
    ...(await Promise.all(unseen.map((value) => describeUnseen(value, seen, ctx)))),
    ...(keys.length > 0 ? [`The request does not give ${keys.join(" or ")}. Try the call without.`] : []),
  ];
}

/** Has the model check the values that it has made up, and tells it which it has seen. On by default. */
export function values(): Plugin<Memory> {
  return {
    name: "values",
    // Every guard must see the arguments that are sent.
    order: "pre",
    state: () => ({ replaced: new Map() }),

    onInput(_input, { state }) {
      state.request = undefined;
      state.replaced.clear();
    },

    async beforeToolCall(call, ctx) {
      if (call.caller || ctx.toolMode === "guided") return;
      const seen = seenBy(ctx, call);
      const doubtful = doubtfulOf(call, seen, ctx);
      if (doubtful.length === 0) return;
      const args = await checkedArguments(call, doubtful, seen, ctx);
      if (!args) return sentBack(call, seen, ctx);
      const checkedKey = callKey({ ...call, arguments: args });
      const hasFailedSo = ctx.calls.some(
        (made) => made.status === "error" && !made.held && callKey(made) === checkedKey,
      );
      const changed = Object.keys(call.arguments).filter((key) => args[key] !== call.arguments[key]);
      // The server may need what was left out.
      if (changed.length === 0 || (hasFailedSo && !doubtful.some((value) => isExampleFile(value, seen)))) return;
      const changes = changed.map((key) =>
        key in args ? `with ${key} ${JSON.stringify(args[key])}` : `without ${key}`,
      );
      ctx.notice(
        `On reading the request again, the model calls ${call.tool} ${changes.join(", ")}.`,
        "arguments_reread",
      );
      ctx.state.replaced.set(call.id, changes.filter((words) => words.startsWith("with ")).join(", "));
      return { arguments: args };
    },

    async onCallEnd({ wasMade }, call, ctx) {
      const { status, isEmpty, likelyEffect } = ctx.calls.at(-1) ?? {};
      if (!wasMade || call.caller || ctx.toolMode === "guided") return;
      // The history has the call as the model first wrote it.
      const replaced = ctx.state.replaced.get(call.id);
      if (replaced) return `It was called ${replaced}.`;
      if (isEmpty && likelyEffect === "read" && valuesOf(call).some(({ text }) => wordsOf(text).length > 1))
        return "That found nothing. One word, such as a plain name, may find more.";
      if (status === "error") return (await adviceOnFailure(call, seenBy(ctx, call), ctx)).join(" ") || undefined;
    },
  };
}
