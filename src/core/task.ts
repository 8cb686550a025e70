import type { Message } from "./messages.ts";
import type { Model } from "./model.ts";
import type { Plugin } from "./plugin.ts";
import type { Run } from "./run.ts";
import type { Mask } from "./secrets.ts";
import type { AnswerShape } from "./shaped-answer.ts";
import type { Uses } from "./techniques.ts";
import type { Toolbox } from "./toolbox.ts";
import type { Tool, ToolSource } from "./tools.ts";

export interface Settings {
  systemPrompt?: string;
  maxSteps: number;
  think?: boolean;
  /** Approve every call that is not denied. */
  yes?: boolean;
  /** A glob. The run fails unless such a call succeeded. */
  requireTool?: string;
  answerShape?: AnswerShape;
  uses: Uses;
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
}

/** What lives as long as a conversation. */
export class Conversation {
  messages: Message[] = [];
  /** The tools of the last request. */
  offered: Tool[] = [];
  readonly states = new Map<Plugin, unknown>();
}

/** Everything that one run works with. */
export interface Task extends Parts {
  run: Run;
  conversation: Conversation;
  /** How many `ctx.callTool` calls lie around this work. */
  depth: number;
  /** Hears that a question found nobody to answer it. */
  onUnanswered?(): void;
}
