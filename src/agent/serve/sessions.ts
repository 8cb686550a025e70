import { statSync } from "node:fs";
import { Slots } from "../../base/slots.ts";
import type { Host } from "../host.ts";
import { Dialogue } from "../sessions/dialogue.ts";
import { SessionFile } from "../sessions/store.ts";

/** More are read from their files again. */
const MOST_KEPT = 32;

interface Kept {
  turn: Slots;
  users: number;
  dialogue?: Dialogue;
  /** Of the file after our last turn. Another size means that another process has written to it. */
  size?: number;
}

export interface SessionTurn extends Disposable {
  on(host: Host): Dialogue;
}

/** The conversations of a server. Each takes one turn at a time. */
export class OpenSessions {
  readonly #kept = new Map<string, Kept>();

  async take(name: string, signal: AbortSignal): Promise<SessionTurn> {
    const file = new SessionFile(name);
    const size = (): number | undefined => statSync(file.path, { throwIfNoEntry: false })?.size;
    const kept = this.#kept.get(name) ?? { turn: new Slots(1), users: 0 };
    this.#kept.delete(name);
    this.#kept.set(name, kept);
    kept.users++;
    const slot = await kept.turn.take(signal).catch((error) => {
      kept.users--;
      throw error;
    });
    if (kept.size !== size()) kept.dialogue = undefined;
    return {
      on: (host) => (kept.dialogue = kept.dialogue?.host === host ? kept.dialogue : new Dialogue(host, file)),
      [Symbol.dispose]: () => {
        kept.size = size();
        kept.users--;
        slot[Symbol.dispose]();
        for (const [oldest, { users }] of this.#kept)
          if (this.#kept.size > MOST_KEPT && users === 0) this.#kept.delete(oldest);
      },
    };
  }
}
