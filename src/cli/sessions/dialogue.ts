import type { Host } from "../../agent/host.ts";
import { AgentError } from "../../core/errors.ts";
import type { Input } from "../../core/messages.ts";
import type { Run } from "../../core/run.ts";
import { Conversation } from "../../core/task.ts";
import type { CommandLine } from "../command-line.ts";
import { SessionFile } from "./store.ts";

/** The session that `--session` or `--continue` names. */
export function namedSession(line: CommandLine): SessionFile | undefined {
  const name = line.text("session");
  if (name !== undefined) return new SessionFile(name);
  const [latest] = line.has("continue") ? SessionFile.all() : [];
  if (line.has("continue") && !latest)
    throw new AgentError("usage", "There is no session to continue. Start one with --session NAME.");
  return latest;
}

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
  async answer(run: Run, input: Input): Promise<void> {
    try {
      await this.host.answer(run, input, this.conversation);
    } finally {
      const messages = this.conversation.endTurn();
      if (messages.length > 0) this.session.append(messages, run.model);
    }
  }
}
