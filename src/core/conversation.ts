import type { Message } from "./messages.ts";
import type { Plugin } from "./plugin.ts";
import type { Tool } from "./tools.ts";

/** What lives as long as a conversation. */
export class Conversation {
  messages: Message[] = [];
  /** The tools of the last request. */
  offered: Tool[] = [];
  /** The messages of the last step, after the hooks. */
  sent: Message[] = [];
  /** The message that the current run is to answer. */
  prompt?: Message;
  /** The same without its material. */
  instruction?: string;
  hasMaterial = false;
  /** A plugin has told the model how long its answer is to be. */
  hasAdvice?: boolean;

  constructor(readonly states = new Map<Plugin, unknown>()) {}

  /** Leaves the history fit for another turn, however this one ended, and gives this one's messages. */
  endTurn(): Message[] {
    const { messages, prompt } = this;
    const start = prompt ? messages.indexOf(prompt) : -1;
    this.prompt = undefined;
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
