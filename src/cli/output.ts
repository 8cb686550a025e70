import { fstatSync, write } from "node:fs";
import { isatty } from "node:tty";

const RETRY_MS = 5;

/** The last write to each pipe or file, so that under `2>&1` the two streams keep their order. */
const lastWrites = new Map<number, Promise<void>>();

/** Node's stream would take 7 ms to load, and would leave a pipe non-blocking for the programs that share it. */
async function writeAll(descriptor: number, bytes: Uint8Array): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    done += await new Promise<number>((resolve, reject) =>
      write(descriptor, bytes, done, (error, written) => {
        if (error?.code === "EAGAIN") setTimeout(resolve, RETRY_MS, 0);
        else if (error) reject(error);
        else resolve(written);
      }),
    );
  }
}

/** Stdout or stderr. It knows when every byte is out, since exiting earlier cuts a pipe at 64 KiB. */
export class Output {
  readonly isTerminal: boolean;
  /** Only on a terminal. */
  readonly screen?: NodeJS.WriteStream;
  #inode?: number;
  #written?: Promise<void>;
  #isBroken = false;

  constructor(
    private readonly descriptor: 1 | 2,
    private readonly onBroken: (error: NodeJS.ErrnoException) => void = () => {},
  ) {
    this.isTerminal = isatty(descriptor);
    if (this.isTerminal) this.screen = (descriptor === 1 ? process.stdout : process.stderr).on("error", this.#break);
  }

  write(text: string | Uint8Array): void {
    const { screen, descriptor } = this;
    if (this.#isBroken || text.length === 0) return;
    if (screen) {
      this.#written = new Promise((resolve) => screen.write(text, () => resolve()));
      return;
    }
    this.#inode ??= fstatSync(descriptor).ino;
    const before = lastWrites.get(this.#inode) ?? Promise.resolve();
    this.#written = before.then(() => writeAll(descriptor, Buffer.from(text))).catch(this.#break);
    lastWrites.set(this.#inode, this.#written);
  }

  async drained(): Promise<void> {
    await this.#written;
  }

  readonly #break = (error: NodeJS.ErrnoException): void => {
    if (!this.#isBroken) this.onBroken(error);
    this.#isBroken = true;
  };
}

/** What a plugin or a library prints must not get into the answer. */
export function divertStdout(): void {
  let stderr: NodeJS.WriteStream | undefined;
  const stream = (): NodeJS.WriteStream => (stderr ??= process.stderr.on("error", () => {}));
  // A stand-in, so that the streams load only if somebody uses them.
  process.stdout = new Proxy({} as typeof process.stdout, {
    get(_target, key) {
      const value = Reflect.get(stream(), key);
      return typeof value === "function" ? value.bind(stream()) : value;
    },
  });
  for (const method of ["log", "info", "debug", "dir", "table", "group", "count", "trace"] as const) {
    console[method] = (...args: unknown[]): void => Reflect.apply(new console.Console(stream())[method], null, args);
  }
}
