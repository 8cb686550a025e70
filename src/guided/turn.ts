// The host leads: it asks for one small thing at a time, each under a grammar, and makes ordinary calls of the replies.
import { AgentError } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { ATTEMPT_FORM, ATTEMPT_ORDER, readAttempt } from "../core/attempt.ts";
import { askAside } from "../core/generate.ts";
import type { Message } from "../core/messages.ts";
import { type ModelReply, type ModelRequest, muted } from "../core/model.ts";
import type { Narrowing } from "../core/plugin.ts";
import type { RunContext } from "../core/run-context.ts";
import { type Asker, beforeModel, type PlannedRequest, type ReviewedReply, takeTurn } from "../core/step.ts";
import { type Need, taskOf } from "../core/task.ts";
import { type AskForm, type Choice, chooseTool, fillArguments, fixedArguments } from "./forms.ts";
import { followsLead, isSetback, mayGiveUp, precedentOf, rewriterAmong, towardsChange, undoes } from "./rules.ts";
import { asResults, fromUser, ownSystem, type Progress, stepsSystem } from "./transcript.ts";

const LONGEST_TASK = 400;
const LONGEST_QUOTED = 300;

const replyOf = (fields: Partial<ModelReply>): ModelReply => ({
  text: "",
  thinking: "",
  calls: [],
  isCut: false,
  ...fields,
});

const callOf = ({ purpose, tool }: Choice, args: JsonObject): ModelReply =>
  replyOf({ text: purpose, calls: [{ name: tool.name, arguments: args }] });

/** One step: a call, or the answer. */
class Step {
  readonly #progress: Progress;
  /** Whether the results hold the answer, once the model has tried for it. */
  #isFound?: boolean;

  constructor(
    private readonly context: RunContext,
    private readonly request: ModelRequest,
    private readonly need: Need | undefined,
  ) {
    this.#progress = {
      messages: request.messages,
      tools: request.tools.filter(({ description }) => !/\bdeprecated\b/i.test(description)),
      calls: context.run.calls.filter(({ caller }) => !caller),
      task: shorten(context.conversation.instruction ?? "", LONGEST_TASK),
    };
  }

  async take({ mayCall, mustCall, seeksFact = this.need === "look" }: Narrowing): Promise<ModelReply> {
    const [progress, { decoding }] = [this.#progress, this.request];
    const { tools, calls } = progress;
    const [only, other] = mustCall ?? [];
    const fixed = only && !other && fixedArguments(only);
    if (fixed) return callOf({ purpose: "", tool: only }, fixed);

    const forced = typeof decoding === "object" ? decoding.mustCall : undefined;
    const hasChanged = calls.some(({ change }) => change?.isCertain);
    const isQuestion = seeksFact && !forced && !hasChanged;
    const mayAttempt = isQuestion && calls.at(-1)?.status === "ok" && !isSetback(calls.at(-1));
    const hasTried = calls.some(({ change, likelyEffect }) => change || likelyEffect !== "read");
    const owesChange = this.need === "change" && !hasTried && !calls.some(isSetback);
    // A helper, such as the reader of a cut result, is added after the narrowing.
    const allowed = tools.filter(
      ({ name, onDemand }) => (onDemand && !forced) || (forced ?? mayCall ?? tools).some((tool) => tool.name === name),
    );
    const writer = !forced && rewriterAmong(allowed, progress);
    let open = (owesChange && !forced ? towardsChange(allowed, progress) : allowed).filter(
      ({ roles }) => !writer || !roles.edit || roles.content,
    );
    let remark =
      writer && !isQuestion && !hasTried ? `If a file must be changed, ${writer.name} does that.` : undefined;

    for (let isFirst = true; open.length > 0; isFirst = false) {
      const isEarly = isFirst && (owesChange || !mayGiveUp(progress));
      const mayFinish = !forced && !isEarly && this.#isFound !== false;
      const choice = await chooseTool(this.#ask, progress, { open, mayFinish, remark });
      const isChange = choice?.tool.likelyEffect === "change";
      // The model may have taken a change for a question, so it has its way if it insists.
      if (isQuestion && isChange && isFirst) {
        remark = `Pick ${choice.tool.name} again only if the task asks for a change.`;
        continue;
      }
      const step = choice && (await this.#fill(choice));
      const call = typeof step === "object" ? step.calls[0] : undefined;
      const goesOn = call && (isChange || followsLead(call.arguments, progress));
      const answer = mayAttempt && !goesOn && (await this.#attempt());
      if (answer) return answer;
      if (typeof step === "object") return step;
      // A model that asks for what it has is out of things to do, unless it has yet to make its change.
      const isThrough = !choice || (step === "done" && (isQuestion || hasTried));
      if (!isFirst || (isThrough && this.#isFound !== false)) break;
      remark = choice && `Not ${choice.tool.name}: that is of no use now.`;
      // What is left over is a second best, on which no further change is made.
      open = open.filter(
        (tool) => tool !== choice?.tool && (tool.likelyEffect !== "change" || !(isQuestion || hasChanged)),
      );
    }
    return this.#close();
  }

  readonly #ask: AskForm = (messages, format, maxTokens) =>
    this.#send(messages, { format, maxTokens, isVerbatim: true, listener: muted(this.request.listener) });

  #send(messages: Message[], more?: Partial<ModelRequest>): Promise<ModelReply> {
    return this.context.model.reply({
      ...this.request,
      tools: [],
      think: false,
      decoding: undefined,
      messages,
      ...more,
    });
  }

  /** Asks for the arguments, and once more if they have failed before. Gives why no call is made, if none is. */
  async #fill(choice: Choice, remark?: string): Promise<ModelReply | "done" | "failed"> {
    const args = await fillArguments(this.#ask, this.#progress, choice, remark);
    if (!args) return replyOf({ isCut: true });
    const next = { ...choice.tool, arguments: args };
    if (undoes(next, choice.tool, this.#progress)) return "done";
    const earlier = precedentOf(next, choice.tool, this.#progress);
    if (!earlier) return callOf(choice, args);
    if (earlier.status === "ok" && !earlier.isEmpty) return "done";
    if (remark || earlier.status === "denied") return "failed";
    const said = this.#progress.messages.findLast(
      (message) => message.role === "tool" && message.callId === earlier.id,
    );
    return this.#fill(
      choice,
      `\n${JSON.stringify(args)} was wrong: ${shorten(said?.text ?? "", LONGEST_QUOTED)}\nGive other values.`,
    );
  }

  /** Asked for a step, a small model looks on past the answer or stops short of it. Asked for the answer, it knows if it has it. */
  async #attempt(): Promise<ModelReply | undefined> {
    if (this.#isFound !== undefined) return undefined;
    const order = `Question: ${this.#progress.task}\nAnswer in plain words, from the results above. ${ATTEMPT_ORDER}`;
    const found = readAttempt(
      await this.#ask([stepsSystem(this.#progress), ...asResults(this.#progress), fromUser(order)], ATTEMPT_FORM),
    );
    this.#isFound = !!found;
    if (!found?.draft) return undefined;
    this.request.listener.text(found.draft);
    return replyOf({ text: found.draft });
  }

  /** Asks for the answer with no step in view, since a model would copy one. */
  #close(): Promise<ModelReply> {
    const { calls, task } = this.#progress;
    const { run, settings } = this.context;
    const hasNothing = this.#isFound === false || (calls.length > 0 && calls.every(isSetback));
    const isRefused = calls.some(({ status }) => status === "denied");
    const isLacking = this.need === "look" && hasNothing && !calls.some(({ change }) => change);
    if (isLacking) run.notice("not_found", "No call found the answer.");
    const isIdle = this.need === "change" && !calls.some(({ likelyEffect }) => likelyEffect !== "read");
    if ((isLacking || isIdle) && !isRefused && settings.uses("unfinished")) {
      const reason = isLacking ? "No call found the answer." : "The model took it for a change, and made none.";
      run.fail(new AgentError("unfinished", `The job is not done. ${reason}`));
    }
    const order =
      calls.length === 0
        ? "No tool is needed. Give me just the answer."
        : calls.some(({ likelyEffect }) => likelyEffect === "change")
          ? // Given the order again, a model explains how it could be carried out.
            `I had asked: ${task}\nThe steps are over. Tell me in one or two sentences what you did and found.`
          : `The steps are over. From these results, reply to me briefly in plain words: ${task}`;
    return this.#send([...ownSystem(this.#progress), ...asResults(this.#progress), fromUser(order)]);
  }
}

/** A model may take a prompt for a general one, and notice only as it answers that it is not. */
async function lacksData(context: RunContext, { text }: ReviewedReply): Promise<boolean> {
  const order =
    'Did you answer my request, or do you need access to my data for it? Reply as {"answered": true} or {"answered": false}.';
  const messages: Message[] = [...context.conversation.messages, { role: "assistant", text }, fromUser(order)];
  const format = { type: "object", properties: { answered: { type: "boolean" } }, required: ["answered"] };
  const form = parseJson((await askAside(context, { messages, format, maxTokens: 12 }))?.text ?? "");
  return isObject(form) && form.answered === false;
}

export async function guidedTurn(
  context: RunContext,
  planned: Omit<PlannedRequest, "messages">,
): Promise<ReviewedReply> {
  const { run, conversation } = context;
  const { messages, prompt, instruction = "" } = conversation;
  const hasCalled = run.calls.some(({ caller }) => !caller);
  if (planned.tools.length === 0 && !hasCalled) return takeTurn(context, planned);
  // A later turn of a chat means what the earlier ones make it mean, and the records of a batch may differ in their need.
  const standsAlone = messages.find(({ role }) => role !== "system") === prompt && run.options.line === undefined;
  const { need } = standsAlone ? await taskOf(context, "tools", instruction) : {};
  const isOpening = need === "general" && messages.at(-1) === prompt && !planned.decoding;
  // A small model that sees a tool uses it. But a plugin may know better, as when the prompt names a file that is there.
  if (isOpening && !(await beforeModel(context, { messages, tools: planned.tools })).mustCall?.length) {
    const reply = await takeTurn(context, { ...planned, tools: [], think: false });
    if (!(await lacksData(context, reply))) return reply;
  }
  const step: Asker = (request, narrowing) =>
    new Step(context, request, need === "general" ? undefined : need).take(narrowing);
  return takeTurn(context, planned, step);
}
