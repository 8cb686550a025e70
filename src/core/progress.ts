import { AgentError } from "./errors.ts";
import type { CallStatus } from "./events.ts";
import type { Concern } from "./plugin.ts";
import { keyOf, REPEAT_WARNING, Repeats } from "./repeats.ts";
import type { Task } from "./task.ts";
import { matchesTool, type Tool, type ToolCall, type ToolResult } from "./tools.ts";

const CALLS_PER_STEP = 5;
const FEWEST_MAX_CALLS = 60;

/** Follows the model's calls through a run, and says when it has had enough of them, or too few. */
export class Progress {
  readonly #repeats?: Repeats;
  readonly #maxCalls: number;
  #calls = 0;
  /** The step in which each change was last let through. */
  readonly #changes = new Map<string, number>();
  #required?: CallStatus;
  #hasReminded = false;

  constructor(private readonly task: Task) {
    this.#maxCalls = Math.max(FEWEST_MAX_CALLS, task.settings.maxSteps * CALLS_PER_STEP);
    if (task.settings.uses("repeats")) this.#repeats = new Repeats();
  }

  /** The limit that makes this turn the last, which goes without tools so that there is an answer. */
  limitAt(turn: number): AgentError | undefined {
    const { settings, toolbox } = this.task;
    if (this.#repeats?.isStuck) {
      return new AgentError("repeating", "The model kept repeating a call, so it had to answer without tools.");
    }
    const advice = "so the model had to answer without tools. Raise --max-steps to allow more.";
    if (this.#calls > this.#maxCalls)
      return new AgentError("max_calls", `The limit of ${this.#maxCalls} calls was reached, ${advice}`);
    // An only turn keeps its tools, so that an answer made without them is the model's own choice.
    if (turn < settings.maxSteps || turn === 1 || toolbox.offered.length === 0) return undefined;
    return new AgentError("max_steps", `The limit of ${settings.maxSteps} steps was reached, ${advice}`);
  }

  /** What the model gets in place of a call that is one too many, or would make the same change twice. */
  holdBack(call: ToolCall): ToolResult | undefined {
    if (++this.#calls > this.#maxCalls) return { text: "Not run: there have been too many calls.", isError: true };
    if (this.#repeats?.wouldRedo(call, this.task.run.step))
      return { text: "Not run again: it succeeded.", isError: true };
    return undefined;
  }

  /** A small model that loses its thread fills a reply with copies of one call. */
  concernAbout(call: ToolCall): Concern | undefined {
    if (this.#changes.get(keyOf(call)) !== this.task.run.step) return undefined;
    return { ask: "The same reply has made this very call already, and --yes covers no copy of a change." };
  }

  admitted(call: ToolCall): void {
    if (!call.annotations.readOnlyHint) this.#changes.set(keyOf(call), this.task.run.step);
  }

  /** Gives a warning to add to the result, if the call was a repeat. */
  record(call: ToolCall, status: CallStatus, text: string): string | undefined {
    const { run, settings } = this.task;
    if (settings.requireTool && matchesTool(settings.requireTool, call) && this.#required !== "ok")
      this.#required = status;
    if (!this.#repeats?.record(call, run.step, status, text)) return undefined;
    run.notice("call_repeated", `The model repeated its call of ${call.tool}, and is told so.`);
    return REPEAT_WARNING;
  }

  /** The required tools, once, if the model has not called one. After a denial there is no use in asking. */
  takeReminder(): Tool[] {
    const { requireTool } = this.task.settings;
    if (!requireTool || this.#hasReminded || this.#required === "ok" || this.#required === "denied") return [];
    this.#hasReminded = true;
    return this.task.toolbox.tools.filter((tool) => matchesTool(requireTool, tool));
  }

  checkRequiredTool(): void {
    const { run, settings } = this.task;
    if (!settings.requireTool || this.#required === "ok") return;
    run.fail(
      new AgentError("tool_required", `No call of ${settings.requireTool} succeeded, and --require-tool asks for one.`),
    );
  }
}
