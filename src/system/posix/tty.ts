import { closeSync, constants, openSync, readSync } from "node:fs";
import { ReadStream } from "node:tty";
import type { TerminalDevice } from "../platform.ts";
import { discardTypedInput, isInForeground } from "./libc.ts";

const PATH = "/dev/tty";

export class Tty implements TerminalDevice {
  readonly output = openSync(PATH, constants.O_WRONLY);
  // A blocking read could not be given up, and would swallow the user's next line.
  readonly #input = openSync(PATH, constants.O_RDONLY | constants.O_NONBLOCK);
  /** Never read from. It only switches the mode. */
  #mode?: ReadStream;

  get isOurs(): boolean {
    return isInForeground(this.#input);
  }

  discardTyped(): void {
    discardTypedInput(this.#input);
  }

  setRaw(isRaw: boolean): void {
    this.#mode ??= new ReadStream(openSync(PATH, "r"));
    this.#mode.setRawMode(isRaw);
  }

  readAvailable(): Buffer | undefined {
    const buffer = Buffer.alloc(4096);
    try {
      return buffer.subarray(0, readSync(this.#input, buffer));
    } catch (error) {
      return (error as { code?: string }).code === "EAGAIN" ? undefined : Buffer.alloc(0);
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.#input);
    closeSync(this.output);
  }
}
