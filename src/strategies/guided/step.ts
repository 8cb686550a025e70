// The host leads: it asks for one step at a time, under a grammar, and makes ordinary calls of the replies.

import { ATTEMPT_FORM, ATTEMPT_ORDER, readAttempt } from "../../../plugins/lib/attempt.ts";
import { resultsAlone } from "../../../plugins/lib/results-alone.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { shorten, wordsOf } from "../../base/text.ts";
import { precedentOf } from "../../core/call/repeats.ts";
import { firstAnswer } from "../../core/hooks.ts";
import type { Message } from "../../core/messages.ts";
import { type ModelReply, type ModelRequest, muted, replyWith } from "../../core/model.ts";
import type { Narrowing } from "../../core/plugin.ts";
import type { RunContext } from "../../core/run-context.ts";
import type { Tool } from "../../core/tools.ts";
import { askedArguments, completed, fixedArguments } from "./arguments.ts";
import { firstOffer, offerAfterRepeat, secondOffer } from "./offers.ts";
import { type AskForm, askArguments, type Choice, chooseStep, type Finish, type Offer } from "./questions.ts";
import { hasChanged, hasTried, leavesOutLastLook, undoes } from "./rules.ts";
import { asSteps, fromUser, ownSystem, type Progress } from "./transcript.ts";

const LONGEST_TASK = 400;
const LONGEST_QUOTED = 300;

const callOf = (text: string, name: string, args: JsonObject): ModelReply =>
  replyWith({ text, calls: [{ name, arguments: args }] });

/** One step: a call, or the answer. */
export class Step {
  readonly #progress: Progress;

  constructor(
    private readonly context: RunContext,
    private readonly request: ModelRequest,
    paraphrase: string | undefined,
  ) {
    // After a server's prompt, or pasted text, the user's own request is at the end.
    const task = shorten(context.conversation.instruction ?? "", LONGEST_TASK, LONGEST_TASK / 2);
    this.#progress = {
      messages: request.messages,
      tools: request.tools,
      calls: context.run.calls.filter(({ caller }) => !caller),
      task,
      need: context.run.need,
      paraphrase: paraphrase && wordsOf(paraphrase).join() !== wordsOf(task).join() ? paraphrase : undefined,
    };
  }

  async take(narrowing: Narrowing): Promise<ModelReply> {
    const [progress, { decoding }] = [this.#progress, this.request];
    const { mustCall, hasRead, seeksFact = progress.need === "look" } = narrowing;
    const [only, other] = mustCall ?? [];
    const fixed = only && !other && fixedArguments(only);
    if (fixed) return callOf("", only.name, completed(fixed, only));

    const forced = typeof decoding === "object" ? decoding.mustCall : undefined;
    const isQuestion = seeksFact && !forced && !hasChanged(progress);
    // Asked for a step, a small model reads again what it has been shown.
    if (isQuestion && hasRead && progress.calls.length === 0) {
      const attempt = await this.#attempt([...ownSystem(progress), ...resultsAlone(progress.messages)]);
      if (attempt.isFound) return this.#finish(attempt);
    }
    return this.#choose(firstOffer(progress, narrowing, { isQuestion, forced }), isQuestion);
  }

  /** Asks for a step, and again with a remark where the one that the model gives should not be taken as it is. */
  async #choose(first: Offer, isQuestion: boolean): Promise<ModelReply> {
    const progress = this.#progress;
    let [offer, isDoubted, inVain] = [first, false, 0];
    while (inVain < 2 && (offer.open.length > 0 || offer.finish)) {
      const choice = await chooseStep(this.#ask, progress, offer);
      if (choice === "cut") return replyWith({ isCut: true });
      const again = isDoubted ? undefined : secondOffer(progress, offer, choice, isQuestion);
      if (again) {
        [offer, isDoubted] = [again, true];
        continue;
      }
      if (!("tool" in choice)) return this.#finish(choice);
      const step = await this.#fill(choice);
      if (typeof step === "object") return step;
      // A model that asks for what it has is out of things to do, unless it has yet to make its change.
      if (step === "done" && (isQuestion || hasTried(progress))) break;
      inVain++;
      offer = offerAfterRepeat(offer, choice.tool);
    }
    return isQuestion ? this.#finish(await this.#attempt(asSteps(progress))) : this.#close(this.#shortfall(true));
  }

  readonly #ask: AskForm = (messages, format, maxTokens) =>
    this.#send(messages, { format, maxTokens, isVerbatim: true, listener: muted(this.request.listener) });

  #send(messages: Message[], more?: Partial<ModelRequest>): Promise<ModelReply> {
    const plain = { tools: [], think: false, decoding: undefined };
    return this.context.model.reply({ ...this.request, ...plain, messages, ...more });
  }

  /** A plugin may write the call. Otherwise the arguments that did not come with the choice are asked for. */
  async #callFor(choice: Choice, remark?: string): Promise<{ tool: Tool; arguments?: JsonObject } | "done"> {
    const [{ tool, purpose, arguments: given }, progress] = [choice, this.#progress];
    const { messages, tools, task, paraphrase } = progress;
    const isComplete = !!given && askedArguments(tool).required.every((key) => key in given);
    const draft = {
      tool,
      arguments: given ?? {},
      isComplete,
      task,
      paraphrase,
      purpose,
      request: { messages, tools },
      ask: this.#ask,
    };
    const written = await firstAnswer(this.context, "writeCall", async (plugin, ctx) => {
      const call = await plugin.writeCall?.(draft, ctx);
      if (!call || call === "done" || (call.tool?.name && isObject(call.arguments))) return call || undefined;
      throw new Error('it returned neither { tool, arguments } nor "done"');
    });
    if (written) return written;
    const args = isComplete && !remark ? given : await askArguments(this.#ask, progress, choice, remark);
    return { tool, arguments: args && completed(args, tool) };
  }

  /** Asks for the arguments once more if they have failed before. Gives why no call is made, if none is. */
  async #fill(choice: Choice, remark?: string): Promise<ModelReply | "done" | "failed"> {
    const call = await this.#callFor(choice, remark);
    if (call === "done") return this.#progress.calls.some(({ change }) => change) ? call : "failed";
    const { tool, arguments: args } = call;
    if (!args) return replyWith({ isCut: true });
    if (undoes({ ...tool, arguments: args }, tool, this.#progress)) return "done";
    const earlier = precedentOf(this.context, { name: tool.name, arguments: args });
    if (!earlier) return callOf(choice.purpose, tool.name, args);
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

  /** Asked for a step, a small model may look on past the answer. Asked for the answer, it knows if it has it. */
  async #attempt(messages: Message[]): Promise<Finish> {
    const order = `Question: ${this.#progress.task}\nAnswer in plain words, from what is above. ${ATTEMPT_ORDER}`;
    const found = readAttempt(await this.#ask([...messages, fromUser(order)], ATTEMPT_FORM));
    return { answer: found?.draft, isFound: !!found };
  }

  async #finish({ answer, isFound }: Finish): Promise<ModelReply> {
    const shortfall = this.#shortfall(isFound);
    if (!answer || leavesOutLastLook(answer, this.#progress)) return this.#close(shortfall);
    this.request.listener.text(answer);
    return replyWith({ text: answer, shortfall });
  }

  /** Asks for the answer with no step in view, since a model would copy one. */
  async #close(shortfall: string | undefined): Promise<ModelReply> {
    const { calls, task } = this.#progress;
    const order =
      calls.length === 0
        ? "No tool is needed. Give me just the answer."
        : calls.some(({ likelyEffect }) => likelyEffect === "change")
          ? // Given the order again, a model explains how it could be carried out.
            `I had asked: ${task}\nThe steps are over. Tell me in one sentence what came of it.`
          : `The steps are over. From these results, reply to me briefly in plain words: ${task}`;
    const reply = await this.#send([
      ...ownSystem(this.#progress),
      ...resultsAlone(this.#progress.messages),
      fromUser(order),
    ]);
    return { ...reply, shortfall };
  }

  #tried(reason: string): string {
    const tools = new Set(this.#progress.calls.map(({ tool }) => tool));
    return tools.size > 0 ? `${reason} The model tried ${[...tools].join(", ")}.` : reason;
  }

  #shortfall(isFound: boolean): string | undefined {
    const [{ calls, need }, { run }] = [this.#progress, this.context];
    if (calls.some(({ status, change }) => status === "denied" || change)) return undefined;
    if (need === "change" && calls.every(({ likelyEffect }) => likelyEffect === "read"))
      return "The model took it for a change, and made none.";
    if (need !== "look" || (isFound && !(calls.length > 0 && calls.every(({ status }) => status === "error"))))
      return undefined;
    run.notice("not_found", "No call found the answer.");
    return this.#tried("No call found the answer.");
  }
}
