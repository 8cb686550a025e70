import { Console } from "node:console";
import { AgentError, messageOf } from "../core/errors.ts";

/** The only way to stdout. It knows when every byte is out, since exiting earlier cuts a pipe at 64 KiB. */
export class Stdout {
  readonly isTerminal: boolean = process.stdout.isTTY === true;
  readonly #write = process.stdout.write.bind(process.stdout);
  #written: Promise<void> = Promise.resolve();
  #isBroken = false;

  constructor(private readonly onBroken: (error: AgentError) => void) {
    process.stdout.on("error", (error) => this.#break(error));
    // What a plugin or a library prints must not get into the answer.
    process.stdout.write = (...args: unknown[]): boolean => Reflect.apply(process.stderr.write, process.stderr, args);
    for (const method of ["log", "info", "debug", "dir", "table", "group", "count", "trace"] as const) {
      console[method] = (...args: unknown[]): void => Reflect.apply(new Console(process.stderr)[method], null, args);
    }
  }

  write(text: string): void {
    if (this.#isBroken || text === "") return;
    this.#written = new Promise((resolve) => {
      this.#write(text, (error) => {
        if (error) this.#break(error);
        resolve();
      });
    });
  }

  drained(): Promise<void> {
    return this.#written;
  }

  #break(error: Error & { code?: string }): void {
    if (this.#isBroken) return;
    this.#isBroken = true;
    this.onBroken(
      error.code === "EPIPE"
        ? new AgentError("output_closed", "The reader of stdout has gone.")
        : new AgentError("internal", `Cannot write to stdout: ${messageOf(error)}`),
    );
  }
}
