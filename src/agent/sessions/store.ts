import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { jsonLine, suggestion } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import { kindOfPath, systemReason } from "../../system/files.ts";
import { stateFolder } from "../../system/folders.ts";

const FORMAT_VERSION = 1;
const EXTENSION = ".jsonl";

export interface Turn {
  time: string;
  model?: string;
  /** The folder in which it was made. */
  cwd?: string;
  /** As it was typed. The first message also has the input, and what the host added. */
  prompt?: string;
  messages: Message[];
  /** The `time` of the turn that this one was asked for in place of. */
  replaces?: string;
  /** Something in it was taken for a secret, and is stored as `***`. */
  isMasked?: boolean;
}

export const lineOf = (turn: Turn): string => jsonLine({ v: FORMAT_VERSION, ...turn });

/** The last line of what was asked. */
export const promptOf = (turn?: Turn): string =>
  (turn?.prompt ?? turn?.messages[0]?.text ?? "").trim().split("\n").at(-1) ?? "";

const folder = (): string => join(stateFolder(), "sessions");

const isName = (name: string): boolean =>
  /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,79}$/u.test(name) && !/\.jsonl?$/.test(name);

/** Whether it is a file that can be read, and starts as a session does. */
function isSession(path: string): boolean {
  try {
    const [file, start] = [openSync(path, "r"), Buffer.alloc(64)];
    using _closer = { [Symbol.dispose]: () => closeSync(file) };
    return /^\s*(\{\s*"v"|\{?"?v?$)/.test(start.toString("utf8", 0, readSync(file, start)));
  } catch {
    return false;
  }
}

/** A stored conversation. Each turn is one line, appended in one write, so two runs cannot tear each other's. */
export class SessionFile {
  readonly path: string;

  constructor(
    readonly name: string,
    place = folder(),
  ) {
    if (!isName(name)) {
      const advice = "Use letters, digits, dots and dashes. agent keeps the file itself, and does not read mcphost's.";
      throw new AgentError("usage", `A session has a name, and "${name}" is none. ${advice}`);
    }
    this.path = join(place, name + EXTENSION);
  }

  /** The latest first. Whatever else lies in the folder is skipped. */
  static all(): SessionFile[] {
    const names = existsSync(folder()) ? readdirSync(folder()).filter((name) => name.endsWith(EXTENSION)) : [];
    return names
      .map((name) => name.slice(0, -EXTENSION.length))
      .filter(isName)
      .map((name) => new SessionFile(name))
      .filter(({ path }) => kindOfPath(path) === "file" && isSession(path))
      .map((session) => ({ session, time: statSync(session.path).mtimeMs }))
      .sort((a, b) => b.time - a.time)
      .map(({ session }) => session);
  }

  static existing(name: string): SessionFile {
    const session = new SessionFile(name);
    if (existsSync(session.path)) return session;
    const nearest = suggestion(
      name,
      SessionFile.all().map(({ name }) => name),
    );
    throw new AgentError("usage", `There is no session ${name}.${nearest} \`agent sessions\` lists them.`);
  }

  /** `torn` counts the turns that a kill cut short. */
  read(): { turns: Turn[]; torn: number } {
    const lines = existsSync(this.path)
      ? readFileSync(this.path, "utf8")
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean)
      : [];
    const entries = lines.map(parseJson).filter(isObject);
    if (entries.some(({ v }) => v !== FORMAT_VERSION))
      throw new AgentError("input", `A newer agent wrote the session ${this.name}.`);
    const turns: Turn[] = [];
    for (const turn of entries as unknown as Turn[]) {
      const replaced = turn.replaces ? turns.findLastIndex(({ time }) => time === turn.replaces) : -1;
      if (replaced >= 0) turns.splice(replaced, 1);
      turns.push(turn);
    }
    return { turns, torn: lines.length - entries.length };
  }

  append(turn: Turn): void {
    try {
      mkdirSync(folder(), { recursive: true, mode: 0o700 });
      // The first line break ends whatever a killed run left behind.
      appendFileSync(this.path, `\n${lineOf(turn)}`, { mode: 0o600 });
    } catch (error) {
      throw new AgentError("config", `Cannot store the session in ${this.path}: ${systemReason(error)}.`);
    }
  }

  remove(): void {
    rmSync(this.path);
  }
}
