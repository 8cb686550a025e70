import { Conversation } from "../../core/conversation.ts";
import type { Input, Message } from "../../core/messages.ts";
import type { Answer, Run } from "../../core/run.ts";
import type { Host } from "../host.ts";
import type { RunSettings } from "../settings.ts";
import { StoredSecrets } from "../stored-secrets.ts";
import type { SessionFile, Turn } from "./store.ts";

/** What was last asked, and the turn that came of it, if one did. */
interface Exchange {
  input: Input;
  turn?: Turn;
}

function exchangeOf(turn?: Turn): Exchange | undefined {
  const [asked] = turn?.messages ?? [];
  if (asked?.role !== "user") return undefined;
  const attachments = asked.images ? [{ name: "image", text: "", images: asked.images }] : [];
  return { input: { prompt: asked.text, attachments }, turn };
}

/** A conversation that goes on from a session, and adds each turn to it. */
export class Dialogue {
  readonly conversation = new Conversation();
  last?: Exchange;
  readonly #secrets: StoredSecrets;

  constructor(
    readonly host: Host,
    readonly session: SessionFile,
  ) {
    this.#secrets = new StoredSecrets(host.mask);
    const { turns, torn } = session.read();
    this.conversation.messages = turns.flatMap(({ messages }) => messages);
    this.last = exchangeOf(turns.at(-1));
    if (turns.some(({ isMasked }) => isMasked))
      host.notice(
        "history_masked",
        "What looked like a secret in the earlier turns was not stored, so the model sees *** there.",
      );
    if (torn > 0)
      host.notice(
        "session_cut",
        `${torn} of the turns in the session ${session.name} were never written whole, and are left out.`,
      );
  }

  #stored(turn: Turn): Turn {
    const masked = this.#secrets.masked(turn);
    return JSON.stringify(masked) === JSON.stringify(turn) ? masked : { ...masked, isMasked: true };
  }

  /** A turn that fails is kept too, if a call was made in it. It takes the place of `replaced`. */
  async answer(run: Run, input: Input, settings?: RunSettings, replaced?: Turn): Promise<Answer> {
    const { conversation } = this;
    const start = conversation.messages.indexOf(replaced?.messages[0] as Message);
    const dropped = start < 0 ? [] : conversation.messages.splice(start);
    try {
      return await this.host.answer(run, input, { conversation, settings });
    } finally {
      const messages = conversation.endTurn();
      const turn = {
        time: new Date().toISOString(),
        model: run.model,
        cwd: process.cwd(),
        prompt: input.prompt || undefined,
        messages,
        replaces: replaced?.time,
      };
      this.last = { input, turn: messages.length > 0 ? turn : replaced };
      if (messages.length === 0) conversation.messages.push(...dropped);
      // The answer is not lost with the turn.
      else await Promise.try(() => this.session.append(this.#stored(turn))).catch((error) => run.fail(error));
    }
  }
}
