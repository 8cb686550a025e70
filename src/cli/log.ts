import { type ConsolaInstance, createConsola, LogLevels, type LogObject } from "consola/core";
import { visible } from "../base/text.ts";
import { Output } from "./output.ts";
import { withDiffColours } from "./render/diff.ts";
import { wrap } from "./render/wrap.ts";

const ERASE_LINE = "\r\x1b[K";
const COLOURS: Record<string, number> = { error: 31, warn: 33 };
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** Short waits pass without a flicker. */
const STATUS_DELAY_MS = 500;
/** Without a terminal there is no status line, and a wait this long gets a line of its own. */
const LONG_WAIT_MS = 30_000;
const PROGRESS_GAP_MS = 5000;

/** Stderr: tagged lines, and on a terminal a status line for what is being waited for. */
export class Log {
  readonly #consola: ConsolaInstance = createConsola({
    level: LogLevels.info,
    throttle: 0,
    reporters: [{ log: (entry) => this.#print(entry) }],
  });
  /** Losing it is no reason to lose the answer. */
  readonly stderr = new Output(2);
  readonly #isTerminal = this.stderr.isTerminal && process.env.TERM !== "dumb";
  #timer?: Timer;
  #status = "";
  #lastProgress = -Infinity;
  #isStatusShown = false;

  setLevel({ quiet, debug }: { quiet?: boolean; debug?: boolean }): void {
    this.#consola.level = debug ? LogLevels.debug : quiet ? LogLevels.warn : LogLevels.info;
  }

  /** `--quiet` hides `info`, and only `--debug` shows `debug`. */
  line(type: "error" | "warn" | "info" | "debug", tag: string, message: string): void {
    this.#consola[type]({ tag, message });
  }

  /** Says what is being waited for, until the next call. */
  waitFor(what?: string): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#status = what ?? "";
    this.eraseStatus();
    if (!what || this.#consola.level < LogLevels.info) return;
    const since = performance.now();
    this.#timer = this.#isTerminal
      ? setInterval(() => this.#drawStatus(this.#status, performance.now() - since), 100)
      : setTimeout(() => this.line("info", "wait", `Still waiting for ${what}.`), LONG_WAIT_MS);
  }

  /** On a terminal the status line; elsewhere a line now and then. */
  progress(what: string): void {
    if (this.#isTerminal) {
      this.#status = what;
      if (!this.#timer) this.waitFor(what);
      return;
    }
    this.waitFor();
    if (performance.now() - this.#lastProgress < PROGRESS_GAP_MS) return;
    this.#lastProgress = performance.now();
    this.line("info", "progress", what);
  }

  #drawStatus(what: string, ms: number): void {
    if (ms < STATUS_DELAY_MS) return;
    const text = `${SPINNER[Math.floor(ms / 100) % SPINNER.length]} ${Math.floor(ms / 1000)} s, waiting for ${what}`;
    this.stderr.write(
      ERASE_LINE +
        visible(text)
          .replace(/\s/g, " ")
          .slice(0, (this.stderr.screen?.columns || 80) - 1),
    );
    this.#isStatusShown = true;
  }

  eraseStatus(): void {
    if (this.#isStatusShown) this.stderr.write(ERASE_LINE);
    this.#isStatusShown = false;
  }

  #print({ type, tag, args }: LogObject): void {
    this.eraseStatus();
    const isColoured = this.#isTerminal && !process.env.NO_COLOR;
    const label = isColoured ? `\x1b[${COLOURS[type] ?? 2}m[${visible(tag)}]\x1b[0m` : `[${visible(tag)}]`;
    // Indented, so that a server's own lines cannot pass for ours.
    const text = `${label} ${visible(args.join(" ")).replaceAll("\n", "\n  ")}`;
    const hasDiff = tag === "changed" || tag === "undo";
    this.stderr.write(`${hasDiff && isColoured ? withDiffColours(text) : hasDiff ? text : wrap(text, this.stderr)}\n`);
  }
}
