import { closeSync, openSync, writeFileSync } from "node:fs";
import type { TerminalDevice } from "../platform.ts";
import { kernel32, wide } from "./kernel32.ts";

const READ_AND_WRITE = 0xc0000000;
const SHARE_BOTH = 3;
const OPEN_EXISTING = 3;
const INVALID_HANDLE = -1n;
/** With no other mode bit, arrows come as escape sequences and Ctrl-C as a key. */
const VIRTUAL_TERMINAL_INPUT = 0x200;
const KEY_EVENT = 1;
/** INPUT_RECORD: its size, and where a key's fields lie. */
const RECORD = { bytes: 20, isDownAt: 4, characterAt: 14 };
const MOST_RECORDS = 4096;

/** The console, read as key events, since a read of a whole line could not be given up. */
export class Console implements TerminalDevice {
  readonly output = openSync(String.raw`\\.\CONOUT$`, "r+");
  /** A service's or a hidden task's console has no window, and nobody would see a question there. */
  readonly isOurs = kernel32.GetConsoleWindow() !== 0n;
  readonly #input = kernel32.CreateFileW(wide("CONIN$"), READ_AND_WRITE, SHARE_BOTH, null, OPEN_EXISTING, 0, null);
  readonly #usualMode = Buffer.alloc(4);
  readonly #records = Buffer.alloc(MOST_RECORDS * RECORD.bytes);
  #isRaw = false;
  #line = "";

  constructor() {
    if (this.#input === INVALID_HANDLE) throw new Error("There is no console.");
    kernel32.GetConsoleMode(this.#input, this.#usualMode);
  }

  discardTyped(): void {
    kernel32.FlushConsoleInputBuffer(this.#input);
    this.#line = "";
  }

  setRaw(isRaw: boolean): void {
    this.#isRaw = isRaw;
    kernel32.SetConsoleMode(this.#input, isRaw ? VIRTUAL_TERMINAL_INPUT : this.#usualMode.readUInt32LE());
  }

  readAvailable(): Buffer | undefined {
    const count = Buffer.alloc(4);
    if (!kernel32.PeekConsoleInputW(this.#input, this.#records, MOST_RECORDS, count)) return Buffer.alloc(0);
    const keys = count.readUInt32LE() > 0 ? this.#readKeys(count.readUInt32LE()) : "";
    const text = this.#isRaw ? keys : this.#editLine(keys);
    return text ? Buffer.from(text) : undefined;
  }

  [Symbol.dispose](): void {
    kernel32.CloseHandle(this.#input);
    closeSync(this.output);
  }

  #readKeys(count: number): string {
    const records = this.#records.subarray(0, count * RECORD.bytes);
    kernel32.ReadConsoleInputW(this.#input, records, count, Buffer.alloc(4));
    let keys = "";
    for (let at = 0; at < records.length; at += RECORD.bytes) {
      const isPress = records.readUInt16LE(at) === KEY_EVENT && records.readInt32LE(at + RECORD.isDownAt) !== 0;
      const character = records.readUInt16LE(at + RECORD.characterAt);
      if (isPress && character) keys += String.fromCharCode(character);
    }
    return keys;
  }

  /** Echoes and erases as a terminal would. Gives the line once it is ended. */
  #editLine(keys: string): string | undefined {
    for (const key of keys) {
      if (key === "\r" || key === "\n") {
        writeFileSync(this.output, "\r\n");
        return `${this.#line}\n`;
      }
      const erases = /[\b\x7f]/.test(key);
      if (erases ? !this.#line : /\p{Cc}/u.test(key)) continue;
      this.#line = erases ? this.#line.replace(/.$/u, "") : this.#line + key;
      writeFileSync(this.output, erases ? "\b \b" : key);
    }
    return undefined;
  }
}
