import { untilAborted } from "./abort.ts";
import { takeStepWithinBudget } from "./budget.ts";
import { runCalls } from "./calls.ts";
import { concludeInShape, concludeWith } from "./conclusion.ts";
import { AgentError } from "./errors.ts";
import { attachPlugins, runHook } from "./hooks.ts";
import { type Input, userMessage } from "./messages.ts";
import { type ModelRequest, TooLong } from "./model.ts";
import { describePlan, fitInput, planInput } from "./overflow.ts";
import { Progress } from "./progress.ts";
import { asPatch } from "./shapes.ts";
import type { ReviewedReply } from "./step.ts";
import type { Task } from "./task.ts";
import { counted } from "./text.ts";

const LEAST_TIGHTNESS = 0.4;
const ANSWER_NOW = "Do not call any more tools. Answer now, with what you know.";

/** Takes one input to its answer, which it leaves in `task.run`. */
export async function answer(task: Task, given: Input): Promise<void> {
  const { run, conversation, model, settings, toolbox } = task;
  await attachPlugins(task);
  run.model = model.name;
  run.emit({ type: "start", v: 1, model: model.name, tools: toolbox.offered.map(({ name }) => name) });

  const { messages } = conversation;
  if (messages[0]?.role !== "system" && settings.systemPrompt)
    messages.unshift({ role: "system", text: settings.systemPrompt });
  const input = await onInput(task, given);
  if (!model.supports.vision && input.attachments.some(({ images }) => images?.length)) {
    throw new AgentError("input", `${model.name} cannot see images. Choose a vision model with --model.`);
  }
  if (settings.isDryRun) return describePlan(task, input);

  for (let tightness = 1; ; tightness *= 0.7) {
    const fitted = await fitInput(task, input, await planInput(task, input, tightness));
    try {
      return fitted ? await converse(task, fitted) : new Progress(task).checkRequiredTool();
    } catch (error) {
      // Until the model has replied, input that Ollama refuses can still be cut smaller.
      const isUntouched = messages.at(-1) === conversation.task && input.attachments.length > 0;
      if (!(error instanceof TooLong && isUntouched) || tightness < LEAST_TIGHTNESS) throw error;
      messages.pop();
    }
  }
}

async function converse(task: Task, input: Input): Promise<void> {
  const { run, conversation, settings, toolbox } = task;
  const { answerShape } = settings;
  // A grammar forbids calls, so where there are tools, a shaped answer has a step of its own after them.
  const isShapedAtOnce = answerShape && toolbox.offered.length === 0;
  const prompt = isShapedAtOnce ? `${input.prompt}\n\n${answerShape.instruction}`.trim() : input.prompt;
  conversation.task = userMessage({ ...input, prompt }, run.options.line !== undefined);
  conversation.messages.push(conversation.task);

  const progress = new Progress(task);
  const reply = isShapedAtOnce ? undefined : await work(task, progress);
  progress.checkRequiredTool();
  if (answerShape) await concludeInShape(task, answerShape, reply);
  else if (reply) concludeWith(task, reply);
}

/** Goes back and forth between the model and the tools until a reply has no calls. */
async function work(task: Task, progress: Progress): Promise<ReviewedReply | undefined> {
  const { run, conversation, settings, toolbox } = task;
  const { messages } = conversation;
  let decoding: ModelRequest["decoding"];

  for (let turn = 1; turn <= settings.maxSteps; turn++) {
    await untilAborted(toolbox.refresh(), run.signal);
    const limit = progress.limitAt(turn);
    if (limit) {
      run.fail(limit);
      if (settings.answerShape) return undefined;
      messages.push({ role: "user", text: ANSWER_NOW });
      return takeStepWithinBudget(task, { tools: [] });
    }

    const reply = await takeStepWithinBudget(task, { tools: toolbox.offered, decoding });
    const { text, thinking, calls, retry } = reply;
    decoding = undefined;
    if (retry !== undefined) {
      run.notice("plugin_retry", `A plugin sent the reply back: ${retry}`);
      messages.push({ role: "assistant", text }, { role: "user", text: retry });
    } else if (calls.length > 0 && !reply.isCut) {
      // No turn is left in which to read their results.
      if (turn === settings.maxSteps) break;
      messages.push({ role: "assistant", text, thinking, calls });
      await runCalls(task, calls, progress, ({ id, name }, { text, images, isMalformed }) => {
        messages.push({
          role: "tool",
          callId: id,
          name,
          text,
          images: task.model.supports.vision ? images : undefined,
        });
        if (isMalformed) decoding = "constrained";
      });
    } else {
      const required = reply.isCut ? [] : progress.takeReminder();
      if (required.length === 0) return reply;
      run.notice("tool_required", `The model answered without calling ${settings.requireTool}, and is sent back.`);
      decoding = { mustCall: required };
    }
  }
  throw new AgentError(
    "max_steps",
    `No answer after ${counted(settings.maxSteps, "step")}. Raise --max-steps to allow more.`,
  );
}

async function onInput(task: Task, given: Input): Promise<Input> {
  let input = given;
  for (const plugin of task.plugins) {
    const patch = await runHook(task, plugin, "onInput", async (ctx) =>
      asPatch<Input>(await plugin.onInput?.(input, ctx), { prompt: "string", attachments: "list" }),
    );
    input = { ...input, ...patch };
  }
  return input;
}
