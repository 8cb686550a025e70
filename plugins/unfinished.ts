import { type Context, callKey, type Plugin, type ToolCall } from "#plugin-api";
import { isSmall, type Job, openOrders } from "./jobs/job.ts";
import { lead, topic } from "./jobs/lead.ts";
import { type Shortfall, shortfall } from "./jobs/shortfall.ts";
import { knownNames } from "./jobs/survey.ts";
import { isErrorText, looks } from "./jobs/tool-kinds.ts";
import { ownsToNoAccess, speaksOfTool } from "./jobs/topic.ts";

function guide(reason: string, ctx: Context): undefined {
  ctx.notice(`${reason} Going on in guided steps.`, "guided");
  ctx.guide();
}

const isStuck = ({ calls }: Job, call: ToolCall, hasFailed: boolean, step: number): boolean =>
  calls.some(
    (earlier) =>
      earlier.step < step && (callKey(earlier.call) === callKey(call) || (hasFailed && earlier.status === "error")),
  );

/** A small model's answer with no call, to a prompt that it cannot answer by itself. */
async function unaided(job: Job, answer: string, ctx: Context): Promise<Shortfall | undefined> {
  if (job.calls.length > 0 || job.hasMaterial || !isSmall(ctx)) return undefined;
  const lacksAccess = ownsToNoAccess(answer);
  if (lacksAccess) job.topic = Promise.resolve("personal");
  const needsTool =
    lacksAccess ||
    (ctx.toolMode === "auto" &&
      (speaksOfTool(job.prompt, ctx) || ((await topic(job, ctx)) ?? "general") !== "general"));
  return needsTool ? { reason: "The model looked nothing up.", isGuess: true } : undefined;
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

    beforeModel(request, ctx) {
      const job = ctx.state;
      if (job.known.length === 0) job.known = knownNames(request.messages.map(({ text }) => text));
      return ctx.toolMode === "guided" ? lead(job, request, ctx) : undefined;
    },

    afterToolCall: ({ text }, call, ctx) =>
      ctx.toolMode === "guided" && isErrorText(call, text) ? { isError: true } : undefined,

    onCallEnd({ status: reported, rawText }, call, ctx) {
      const { state: job, step, toolMode } = ctx;
      if (call.caller || !job) return;
      const touchedNothing = /^\W*(affected_rows|rows_affected)\W+0\W*$/.test(rawText) && !/^create/.test(call.tool);
      const status = reported === "ok" && (isErrorText(call, rawText) || touchedNothing) ? "error" : reported;
      if (toolMode === "auto" && isSmall(ctx) && isStuck(job, call, status === "error", step))
        guide("The model is stuck.", ctx);
      // The host's own "not run again" is no failure of the job.
      if (rawText.startsWith("Not run again")) return;
      job.calls.push({ call, step, status });
      const [open] = toolMode === "guided" && reported === "ok" ? openOrders(job, ctx) : [];
      return open && `(Still to do: ${open}.)`;
    },

    onEvent(event, { state: job }) {
      if (job && event.type === "notice" && /^(not_found|call_abandoned)$/.test(event.code)) job.gaveUp = event;
    },

    async onAnswer({ text, canRetry }, ctx) {
      const job = ctx.state;
      if (ctx.tools.every(({ onDemand }) => onDemand) || ctx.step === 0) return;
      const found = shortfall(job, text, ctx) ?? (canRetry ? await unaided(job, text, ctx) : undefined);
      if (!found) return;
      if (canRetry && ctx.toolMode === "auto" && (isSmall(ctx) || !(found.isFailure || found.isGuess)))
        return guide(found.reason, ctx);
      if (canRetry && ctx.toolMode === "guided" && !found.isFailure && !job.wasSentBack) {
        job.wasSentBack = true;
        // Only a look is ever forced.
        if (openOrders(job, ctx).length === 0) return { mustCall: ctx.tools.filter(looks) };
        return { retry: `${found.reason} If the task does ask for that, do it with a tool.` };
      }
      if (fails && !found.isGuess) ctx.fail(`The job is not done. ${found.reason}`, "unfinished");
    },
  };
}
