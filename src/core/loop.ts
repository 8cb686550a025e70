import { runCalls } from "./calls.ts";
import { concludeInShape, concludeWith } from "./conclusion.ts";
import { AgentError } from "./errors.ts";
import { attachPlugins, runHook } from "./hooks.ts";
import { type Input, userMessage } from "./messages.ts";
import type { ModelRequest } from "./model.ts";
import { Progress } from "./progress.ts";
import { asPatch } from "./shapes.ts";
import { type ReviewedReply, takeStep } from "./step.ts";
import type { Task } from "./task.ts";

const ANSWER_NOW = "Do not call any more tools. Answer now, with what you know.";

/** Takes one input to its answer, which it leaves in `task.run`. */
export async function answer(task: Task, given: Input): Promise<void> {
  const { run, conversation, model, settings, toolbox } = task;
  await attachPlugins(task);
  run.model = model.name;
  run.emit({ type: "start", v: 1, model: model.name, tools: toolbox.offered.map(({ name }) => name) });

  const { messages } = conversation;
  if (messages.length === 0 && settings.systemPrompt) messages.push({ role: "system", text: settings.systemPrompt });
  messages.push(userMessage(await onInput(task, given)));

  const progress = new Progress(task);
  const { answerShape } = settings;
  // A grammar forbids calls, so a shaped answer has a step of its own after them.
  const reply = answerShape && toolbox.offered.length === 0 ? undefined : await work(task, progress);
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
    const limit = progress.limitAt(turn);
    if (limit) {
      run.fail(limit);
      if (settings.answerShape) return undefined;
      if (turn > 1) messages.push({ role: "user", text: ANSWER_NOW });
      return takeStep(task, { messages, tools: [] });
    }

    const reply = await takeStep(task, { messages, tools: toolbox.offered, decoding });
    const { text, thinking, calls, retry } = reply;
    decoding = undefined;
    if (retry !== undefined) {
      run.notice("plugin_retry", `A plugin sent the reply back: ${retry}`);
      messages.push({ role: "assistant", text }, { role: "user", text: retry });
    } else if (calls.length > 0 && !reply.isCut) {
      messages.push({ role: "assistant", text, thinking, calls });
      await runCalls(task, calls, progress, ({ id, name }, { text, images, isMalformed }) => {
        messages.push({ role: "tool", callId: id, name, text, images });
        if (isMalformed) decoding = "constrained";
      });
    } else {
      const required = reply.isCut ? [] : progress.takeReminder();
      if (required.length === 0) return reply;
      run.notice("tool_required", `The model answered without calling ${settings.requireTool}, and is sent back.`);
      decoding = { mustCall: required };
    }
  }
  throw new AgentError("max_steps", `No answer after ${settings.maxSteps} steps. Raise --max-steps to allow more.`);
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
