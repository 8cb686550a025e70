import type { Context, Plugin, ToolCall } from "#plugin-api";
import { filesIn, type Intent, intentOf, ordersIn } from "./jobs/intent.ts";
import { changes, isErrorText, lists, looks, wordsOfName } from "./jobs/tool-kinds.ts";
import { knownNames } from "./orientation.ts";

interface Job {
  prompt: string;
  hasMaterial: boolean;
  known: string[];
  wasSentBack?: boolean;
  /** The model's own calls, in order. */
  calls: { call: ToolCall; status: "ok" | "error" | "denied" }[];
}

/** A larger model that gives up after an error has mostly understood it. */
const SMALL_PARAMETERS = 5e9;

const intent = ({ prompt, known, hasMaterial }: Job): Intent => intentOf(prompt, known, hasMaterial);

/** Only the tool of that name can do these. */
const OWN_VERB = /^(commit|move)\b/;

/** The ordered changes that no successful call accounts for. */
function openOrders(job: Job, ctx: Context): string[] {
  if (intent(job) !== "change" || !ctx.tools.some(changes)) return [];
  const made = job.calls.filter(({ call, status }) => status === "ok" && !looks(call)).map(({ call }) => call);
  return ordersIn(job.prompt).orders.filter((order) => {
    const [verb = ""] = OWN_VERB.exec(order) ?? [];
    const hasOwnTool = ctx.tools.some((tool) => changes(tool) && wordsOfName(tool).includes(verb));
    const at = made.findIndex((call) => !hasOwnTool || wordsOfName(call).includes(verb));
    return at < 0 || !made.splice(at, 1);
  });
}

/** Asked for a next step, a small model always finds one. Asked whether it is done, it always is. So the host counts. */
const isComplete = (job: Job, ctx: Context): boolean =>
  intent(job) === "change" &&
  ctx.tools.some(changes) &&
  ordersIn(job.prompt).areAll &&
  openOrders(job, ctx).length === 0;

/** Why the calls show that the job was not done, if they do. A guess is worth another try, but fails no run. */
function shortfall(
  job: Job,
  text: string,
  ctx: Context,
): { reason: string; isFailure?: boolean; isGuess?: boolean } | undefined {
  const { calls, prompt } = job;
  // Whoever refused a call knows that it was not made.
  if (calls.some(({ status }) => status === "denied")) return undefined;
  const last = calls.at(-1);
  const hasGathered = calls.some(({ call, status }) => status === "ok" && !lists(call));
  const [open] = openOrders(job, ctx);
  const hasChanged = calls.some(({ call, status }) => status === "ok" && !looks(call));
  if (open && !hasChanged) return { reason: "A change was asked for, and no call that makes one succeeded." };
  // One call may have made two changes. A guided step seldom does.
  if (open && ctx.toolMode === "guided") return { reason: `No call did this: ${open}.` };
  if (open && (ctx.model.parameters ?? Infinity) < SMALL_PARAMETERS)
    return { reason: `No call did this: ${open}.`, isGuess: true };
  if (last?.status === "error" && (!hasGathered || changes(last.call)) && !/\b(exists?|is there)\b/i.test(prompt))
    return {
      reason: `The call of ${last.call.tool} failed, and no other took its place.`,
      isFailure: true,
      isGuess: !intent(job) && filesIn(prompt).length === 0,
    };
  if (hasGathered || /\b(tools?|functions?|exists?|is there)\b|^\s*how (do|can|would|should|to)\b/i.test(prompt))
    return undefined;
  const described = ctx.tools.find(
    ({ name }) => /[_.-]|[a-z][A-Z]/.test(name) && text.includes(name) && !calls.some(({ call }) => call.tool === name),
  );
  if (described && !job.hasMaterial) return { reason: `The model spoke of ${described.name}, and did not call it.` };
  const words = new Set(prompt.toLowerCase().split(/[^\w.-]+|\.(?!\w)/));
  const unread = job.hasMaterial ? undefined : job.known.find((name) => words.has(name.toLowerCase()));
  // A table or a folder may be named by chance, or be known well enough from the orientation.
  return unread
    ? { reason: `The prompt names ${unread}, and no call read it.`, isGuess: filesIn(unread).length === 0 }
    : undefined;
}

/** Judges a job by its calls. One that is not done goes on in guided steps, and if it stays so, is exit 7. On by default. */
export function unfinished({ fails }: { fails: boolean }): Plugin<Job> {
  return {
    name: "unfinished",
    order: "post",

    onInput({ prompt, attachments }, ctx) {
      const hasMaterial = attachments.some(({ text, images }) => text.trim() || images);
      ctx.state = { prompt, hasMaterial, known: [], calls: [] };
    },

    beforeModel({ messages, tools }, ctx) {
      const job = ctx.state;
      if (job.known.length === 0) job.known = knownNames(messages.map(({ text }) => text));
      if (ctx.toolMode !== "guided") return;
      if (isComplete(job, ctx)) return { tools: [] };
      // Where the host leads, a question must not lead to a change. Those tools come last, so that the others stay cached.
      const usable = tools.filter((tool) => !/\bdeprecated\b/i.test(tool.description));
      const changing = intent(job) === "question" ? [] : usable.filter(changes);
      return { tools: [...usable.filter((tool) => !changes(tool)), ...changing] };
    },

    afterToolCall: ({ text }, call, ctx) =>
      ctx.toolMode === "guided" && isErrorText(call, text) ? { isError: true } : undefined,

    onCallEnd({ status, rawText }, call, ctx) {
      if (call.caller || !ctx.state) return;
      // The host's own "not run again" is no failure of the job.
      if (rawText.startsWith("Not run again")) return;
      const touchedNothing = /^\W*(affected_rows|rows_affected)\W+0\W*$/.test(rawText) && !/^create/.test(call.tool);
      const hasFailed = status === "ok" && (isErrorText(call, rawText) || touchedNothing);
      ctx.state.calls.push({ call, status: hasFailed ? "error" : status });
      if (ctx.toolMode !== "guided" || status !== "ok") return;
      const [open] = openOrders(ctx.state, ctx);
      return open && `(Still to do: ${open}.)`;
    },

    onAnswer({ text, canRetry }, ctx) {
      const found = ctx.tools.length > 0 && ctx.step > 0 ? shortfall(ctx.state, text, ctx) : undefined;
      if (!found) return;
      const isSmall = (ctx.model.parameters ?? Infinity) < SMALL_PARAMETERS;
      if (canRetry && ctx.toolMode === "auto" && (isSmall || !(found.isFailure || found.isGuess))) {
        ctx.notice(`${found.reason} Going on in guided steps.`, "guided");
        return { guide: true };
      }
      if (canRetry && ctx.toolMode === "guided" && !found.isFailure && !ctx.state.wasSentBack) {
        ctx.state.wasSentBack = true;
        // Only a look is ever forced.
        if (openOrders(ctx.state, ctx).length === 0) return { mustCall: ctx.tools.filter(looks) };
        return { retry: `${found.reason} If the task does ask for that, do it with a tool.` };
      }
      if (fails && !found.isGuess) ctx.fail(`The job is not done. ${found.reason}`, "unfinished");
    },
  };
}
