import { runCalls } from "./calls.ts";
import { AgentError } from "./errors.ts";
import { attachPlugins, runHook } from "./hooks.ts";
import { type Input, userMessage } from "./messages.ts";
import { asPatch } from "./shapes.ts";
import { takeStep } from "./step.ts";
import type { Task } from "./task.ts";
import { trimAnswer } from "./text.ts";

/** Takes one input to its answer, which it leaves in `task.run`. */
export async function answer(task: Task, given: Input): Promise<void> {
  const { run, conversation, model, settings, toolbox } = task;
  await attachPlugins(task);
  run.model = model.name;
  run.emit({ type: "start", v: 1, model: model.name, tools: toolbox.tools.map(({ name }) => name) });

  const { messages } = conversation;
  if (messages.length === 0 && settings.systemPrompt) messages.push({ role: "system", text: settings.systemPrompt });
  messages.push(userMessage(await onInput(task, given)));

  for (let turn = 1; turn <= settings.maxSteps; turn++) {
    const reply = await takeStep(task, { messages, tools: toolbox.tools, think: settings.think });
    const { text, thinking, calls } = reply;
    if (reply.retry !== undefined) {
      run.notice("plugin_retry", `A plugin sent the reply back: ${reply.retry}`);
      messages.push({ role: "assistant", text }, { role: "user", text: reply.retry });
      continue;
    }
    if (calls.length === 0 || reply.isCut) {
      run.answer = trimAnswer(text);
      messages.push({ role: "assistant", text });
      if (reply.isCut) throw new AgentError("answer_cut", ANSWER_CUT);
      if (!run.answer)
        throw new AgentError("model_failed", `${model.name} gave an empty reply. Try again, or another model.`);
      return;
    }
    messages.push({ role: "assistant", text, thinking, calls });
    await runCalls(task, calls, ({ id, name }, { text, images }) => {
      messages.push({ role: "tool", callId: id, name, text, images });
    });
  }
  throw new AgentError("max_steps", `No answer after ${settings.maxSteps} steps. Raise --max-steps to allow more.`);
}

const ANSWER_CUT =
  "The answer was cut off by the length limit. Raise --max-tokens, or --num-ctx if the context is full.";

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
