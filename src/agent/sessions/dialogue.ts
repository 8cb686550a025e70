import { Conversation } from "../../core/conversation.ts";
import type { Input } from "../../core/messages.ts";
import type { Answer, Run } from "../../core/run.ts";
import type { Host } from "../host.ts";
import type { RunSettings } from "../settings.ts";
import type { SessionFile } from "./store.ts";

/** A conversation that goes on from a session, and adds each turn to it. */
export class Dialogue {
  readonly conversation = new Conversation();

  constructor(
    private readonly host: Host,
    readonly session: SessionFile,
  ) {
    const { turns, torn } = session.read();
    this.conversation.messages = turns.flatMap(({ messages }) => messages);
    if (torn > 0)
      host.notice(
        "session_cut",
        `${torn} of the turns in the session ${session.name} were never written whole, and are left out.`,
      );
  }

  /** A turn that fails is kept too, if a call was made in it. */
  async answer(run: Run, input: Input, settings?: RunSettings): Promise<Answer> {
    try {
      return await this.host.answer(run, input, { conversation: this.conversation, settings });
    } finally {
      const messages = this.conversation.endTurn();
      // The answer is not lost with the turn.
      if (messages.length > 0)
        await Promise.try(() => this.session.append(messages, run.model)).catch((error) => run.fail(error));
    }
  }
}
