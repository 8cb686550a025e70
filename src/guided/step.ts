// The host leads: it asks for one small thing at a time, each under a grammar, and makes ordinary calls of the replies.
import type { JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { ATTEMPT_FORM, ATTEMPT_ORDER, readAttempt } from "../core/attempt.ts";
import type { Message } from "../core/messages.ts";
import { type ModelReply, type ModelRequest, muted } from "../core/model.ts";
import type { Narrowing } from "../core/plugin.ts";
import type { RunContext } from "../core/run-context.ts";
import type { Need } from "../core/task.ts";
import type { Tool } from "../core/tools.ts";
import { type AskForm, type Choice, chooseTool, fillArguments, fixedArguments } from "./forms.ts";
import {
  editedPlaceOf,
  filesNamed,
  isSetback,
  mayGiveUp,
  precedentOf,
  towardsChange,
  undoes,
  usesNewName,
} from "./rules.ts";
import { asResults, fromUser, ownSystem, type Progress, stepsSystem } from "./transcript.ts";

const LONGEST_TASK = 400;
const LONGEST_QUOTED = 300;

const EMPTY: ModelReply = { text: "", thinking: "", calls: [], isCut: false };

const callOf = (text: string, name: string, args: JsonObject): ModelReply => ({
  ...EMPTY,
  text,
  calls: [{ name, arguments: args }],
});

/** One step: a call, or the answer. */
export class Step {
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
    if (fixed) return callOf("", only.name, fixed);

    const forced = typeof decoding === "object" ? decoding.mustCall : undefined;
    const hasChanged = calls.some(({ change }) => change?.isCertain);
    const isQuestion = seeksFact && !forced && !hasChanged;
    const mayAttempt = isQuestion && calls.at(-1)?.status === "ok" && !isSetback(calls.at(-1));
    const hasTried = calls.some(({ change, likelyEffect }) => change || likelyEffect !== "read");
    const owesChange = this.need === "change" && !hasTried;
    // A helper, such as the reader of a cut result, is added after the narrowing.
    const allowed = tools.filter(
      ({ name, onDemand }) => (onDemand && !forced) || (forced ?? mayCall ?? tools).some((tool) => tool.name === name),
    );
    let open = owesChange && !forced ? towardsChange(allowed, progress) : allowed;
    if (isQuestion && calls.length === 0) open = open.filter(({ likelyEffect }) => likelyEffect !== "change");
    let remark: string | undefined;

    for (let isFirst = true; open.length > 0; isFirst = false) {
      const isEarly = isFirst && ((owesChange && !calls.some(isSetback)) || !mayGiveUp(progress));
      const mayFinish = !forced && !isEarly && this.#isFound !== false;
      const choice = await chooseTool(this.#ask, progress, { open, mayFinish, remark });
      const isChange = choice?.tool.likelyEffect === "change";
      // The model may have taken a change for a question, so it has its way if it insists. A tool that is named, it picks.
      if (isQuestion && isChange && isFirst) {
        remark = "Change something only if the task says to. If it is a question, look it up or finish.";
        continue;
      }
      const step = choice && (await this.#fill(choice));
      const call = typeof step === "object" ? step.calls[0] : undefined;
      const goesOn = call && (isChange || usesNewName(call.arguments, progress));
      const answer = mayAttempt && !goesOn && (await this.#attempt());
      if (answer) return answer;
      if (typeof step === "object") return step;
      // A model that asks for what it has is out of things to do, unless it has yet to make its change.
      const isThrough = !choice || (step === "done" && (isQuestion || hasTried));
      if (!isFirst || (isThrough && this.#isFound !== false)) break;
      remark = choice && `Not ${choice.tool.name}: that is of no use now.`;
      // What is left over is a second best, on which no further change is made.
      open = open.filter(
        (tool) =>
          tool !== choice?.tool &&
          (tool.likelyEffect !== "change" || !(isQuestion || hasChanged || (choice && editedPlaceOf(choice.tool)))),
      );
    }
    return this.#close();
  }

  readonly #ask: AskForm = (messages, format, maxTokens) =>
    this.#send(messages, { format, maxTokens, isVerbatim: true, listener: muted(this.request.listener) });

  #send(messages: Message[], more?: Partial<ModelRequest>): Promise<ModelReply> {
    const plain = { tools: [], think: false, decoding: undefined };
    return this.context.model.reply({ ...this.request, ...plain, messages, ...more });
  }

  /** For a change to a text, the model is asked only for the file. If that is there, code makes the edit. */
  async #callFor(choice: Choice, remark?: string): Promise<{ tool: Tool; arguments?: JsonObject } | "done"> {
    const [{ tool, purpose }, progress] = [choice, this.#progress];
    const key = editedPlaceOf(tool);
    const files = key ? filesNamed(progress, purpose) : [];
    if (key && files.length > 0) {
      const inputSchema = {
        type: "object",
        properties: { [key]: { enum: [...files, "another file"] } },
        required: [key],
      };
      const named = await fillArguments(this.#ask, progress, { purpose, tool: { ...tool, inputSchema } });
      // An engine that ignores the grammar may have given the whole call.
      if (Object.keys(named ?? {}).length > 1) return { tool, arguments: named };
      const path = files.find((file) => file === named?.[key]);
      const edit =
        path && (await (await import("./edit/index.ts")).editByCode(this.context, this.#ask, progress, choice, path));
      if (edit) return edit;
    }
    return { tool, arguments: await fillArguments(this.#ask, progress, choice, remark) };
  }

  /** Asks for the arguments, and once more if they have failed before. Gives why no call is made, if none is. */
  async #fill(choice: Choice, remark?: string): Promise<ModelReply | "done" | "failed"> {
    const call = await this.#callFor(choice, remark);
    if (call === "done") return this.#progress.calls.some(({ change }) => change) ? call : "failed";
    const { tool, arguments: args } = call;
    if (!args) return { ...EMPTY, isCut: true };
    const next = { ...tool, arguments: args };
    if (undoes(next, tool, this.#progress)) return "done";
    const earlier = precedentOf(next, tool, this.#progress);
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
    return { ...EMPTY, text: found.draft };
  }

  /** Asks for the answer with no step in view, since a model would copy one. */
  async #close(): Promise<ModelReply> {
    const { calls, task } = this.#progress;
    const order =
      calls.length === 0
        ? "No tool is needed. Give me just the answer."
        : calls.some(({ likelyEffect }) => likelyEffect === "change")
          ? // Given the order again, a model explains how it could be carried out.
            `I had asked: ${task}\nThe steps are over. Tell me in one or two sentences what you did and found.`
          : `The steps are over. From these results, reply to me briefly in plain words: ${task}`;
    const reply = await this.#send([...ownSystem(this.#progress), ...asResults(this.#progress), fromUser(order)]);
    return { ...reply, shortfall: this.#shortfall() };
  }

  #shortfall(): string | undefined {
    const { calls } = this.#progress;
    if (calls.some(({ status, change }) => status === "denied" || change)) return undefined;
    if (this.need === "change" && calls.every(({ likelyEffect }) => likelyEffect === "read"))
      return "The model took it for a change, and made none.";
    if (this.need !== "look" || !(this.#isFound === false || (calls.length > 0 && calls.every(isSetback))))
      return undefined;
    this.context.run.notice("not_found", "No call found the answer.");
    return "No call found the answer.";
  }
}
