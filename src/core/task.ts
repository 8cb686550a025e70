import type { Message } from "./messages.ts";
import type { Model } from "./model.ts";
import type { Plugin } from "./plugin.ts";
import type { Run } from "./run.ts";
import type { Mask } from "./secrets.ts";
import type { AnswerShape } from "./shaped-answer.ts";
import type { Uses } from "./techniques.ts";
import type { TokenMeter } from "./tokens.ts";
import type { Toolbox } from "./toolbox.ts";
import type { Tool, ToolSource } from "./tools.ts";

export interface Settings {
  systemPrompt?: string;
  maxSteps: number;
  think?: boolean;
  /** Who has approved every call that is not denied. A project's word does not lift the user's rules. */
  yes?: "user" | "project";
  /** Those that stand for the project's config. */
  projectPlugins: Set<Plugin>;
  /** A glob. The run fails unless such a call succeeded. */
  requireTool?: string;
  answerShape?: AnswerShape;
  uses: Uses;
  maxTokens?: number;
  overflow: "combine" | "map" | "head" | "tail" | "fail";
  maxParts: number;
  jobs: number;
  /** Say how the input would be read, and ask the model nothing. */
  isDryRun?: boolean;
}

/** What lives as long as the process. */
export interface Parts {
  model: Model;
  sources: ToolSource[];
  toolbox: Toolbox;
  /** In the order that their hooks run. */
  plugins: Plugin[];
  settings: Settings;
  mask: Mask;
  meter: TokenMeter;
}

/** What lives as long as a conversation. */
export class Conversation {
  messages: Message[] = [];
  /** The tools of the last request. */
  offered: Tool[] = [];
  /** The message that the current run is to answer. */
  task?: Message;

  constructor(readonly states = new Map<Plugin, unknown>()) {}

  /** Leaves the history fit for another turn, however this one ended, and gives this one's messages. */
  endTurn(): Message[] {
    const { messages, task } = this;
    const start = task ? messages.indexOf(task) : -1;
    this.task = undefined;
    if (start < 0) return [];
    const turn = messages.splice(start);
    if (!turn.some((message) => message.role === "assistant" && (message.text || message.calls))) return [];
    const calls = turn.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : []));
    const open = calls.filter(({ id }) => !turn.some((message) => message.role === "tool" && message.callId === id));
    turn.push(
      ...open.map(
        ({ id, name }): Message => ({ role: "tool", callId: id, name, text: "Not run: the user stopped the turn." }),
      ),
    );
    messages.push(...turn);
    return turn;
  }
}

/** Everything that one run works with. */
export interface Task extends Parts {
  run: Run;
  conversation: Conversation;
  /** How many `ctx.callTool` calls lie around this work. */
  depth: number;
  /** What the model writes is not shown as it comes. */
  isMuted?: boolean;
  /** Hears that a question found nobody to answer it. */
  onUnanswered?(): void;
}
