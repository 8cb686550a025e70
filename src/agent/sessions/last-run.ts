// The last run of a person in each folder, kept as a session for `--continue`.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { shorten } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import { writePrivately } from "../../system/files.ts";
import { stateFolder } from "../../system/folders.ts";
import { lineOf, SessionFile, type Turn } from "./store.ts";

const KEPT_MS = 24 * 3600 * 1000;
const MOST_CHARACTERS = 256_000;

/** Without its pictures, and with the ends of each long text. */
function shrunk(turn: Turn): Turn {
  const half = Math.floor(MOST_CHARACTERS / turn.messages.length / 5);
  const shrink = (message: Message): Message => {
    const { text } = message;
    const ends = text.length > 2 * half ? `${shorten(text, half)}${text.slice(-half).toWellFormed()}` : text;
    return Object.assign({ ...message, text: ends }, { images: undefined, thinking: undefined });
  };
  return { ...turn, prompt: undefined, messages: turn.messages.map(shrink) };
}

export class LastRun extends SessionFile {
  #turns: Turn[];

  /** `isKept` is false where nothing may be written. Those of all folders go here when they are a day old. */
  constructor(private readonly options: { goesOn: boolean; isKept: boolean }) {
    super(Bun.SHA256.hash(process.cwd(), "hex").slice(0, 32), join(stateFolder(), "last"));
    const folder = dirname(this.path);
    for (const path of existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [])
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS)
        rmSync(path, { force: true });
    this.#turns = options.goesOn ? super.read().turns : [];
  }

  override read(): { turns: Turn[]; torn: number } {
    return { turns: this.#turns, torn: 0 };
  }

  override append(turn: Turn): void {
    if (!this.options.isKept) return;
    const fitted = lineOf(turn).length > MOST_CHARACTERS ? shrunk(turn) : turn;
    this.#turns = [...this.#turns.filter(({ time }) => time !== turn.replaces), fitted];
    const lines = this.#turns.map(lineOf);
    for (let size = lines.join("").length; size > MOST_CHARACTERS; this.#turns.shift())
      size -= lines.shift()?.length ?? 0;
    try {
      writePrivately(this.path, lines.join(""));
    } catch {
      // Nobody has asked for it to be kept, so a full or read-only disk fails no run.
    }
  }
}
