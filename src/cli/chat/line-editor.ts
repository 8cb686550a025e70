import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { WriteStream } from "node:tty";
import { sleep } from "../../base/abort.ts";
import type { TerminalDevice } from "../../system/platform.ts";

const POLL_MS = 8;
const PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
/** While a message is edited it is one line, and these stand for what was pasted. */
const [BREAK, TAB] = ["↵", "⇥"];

const toOneLine = (text: string): string =>
  text
    .replace(/\r\n?|\n/g, BREAK)
    .replaceAll("\t", TAB)
    .replace(/\p{Cc}/gu, "");

/** Turns what is typed into keys, and a paste into plain text that presses no key. */
class PasteFilter {
  #held = "";

  push(text: string): string {
    let keys = "";
    this.#held += text;
    for (let start = this.#held.indexOf(PASTE.start); start >= 0; start = this.#held.indexOf(PASTE.start)) {
      const end = this.#held.indexOf(PASTE.end);
      if (end < 0) return keys;
      keys += this.#held.slice(0, start) + toOneLine(this.#held.slice(start + PASTE.start.length, end));
      this.#held = this.#held.slice(end + PASTE.end.length);
    }
    // A terminal that does not mark a paste gives it away by sending several lines at once.
    keys += /[\r\n][^\r\n]/.test(this.#held) ? toOneLine(this.#held) : this.#held;
    this.#held = "";
    return keys;
  }
}

/** Readline on the terminal device. It is fed by hand, since a stream on the device would go on reading between turns. */
export class LineEditor {
  readonly output: WriteStream;
  #history: string[];

  constructor(
    private readonly terminal: TerminalDevice,
    /** The latest last. */
    earlier: string[],
    private readonly complete: (line: string) => string[],
  ) {
    this.output = new WriteStream(terminal.output);
    this.#history = earlier.map(toOneLine).reverse();
  }

  /** Gives undefined after Ctrl-D, or Ctrl-C twice on an empty line. */
  async read(prompt: string, signal: AbortSignal, draft = ""): Promise<string | undefined> {
    const { output } = this;
    const input = new PassThrough();
    const completer = (line: string): [string[], string] => [this.complete(line), line];
    const editor = createInterface({
      input,
      output,
      prompt,
      completer,
      terminal: true,
      history: this.#history,
      historySize: 500,
    });
    let ended: { line?: string } | undefined;
    let isWarned = false;
    editor.on("history", (history) => (this.#history = history));
    editor.on("line", (line) => (ended ??= { line }));
    editor.on("close", () => (ended ??= {}));
    editor.on("SIGTSTP", () => {
      this.terminal.setRaw(false);
      // To the whole job, as a terminal would: the shell waits for a launcher or a script around us too.
      process.kill(0, "SIGTSTP");
      this.terminal.setRaw(true);
      editor.prompt(true);
    });
    editor.on("SIGINT", () => {
      if (editor.line) {
        for (const name of ["e", "u"]) editor.write(null, { ctrl: true, name });
      } else if (isWarned) {
        editor.close();
      } else {
        isWarned = true;
        output.write("\nTo leave, press Ctrl-C again or Ctrl-D.\n");
        editor.prompt();
      }
    });

    this.terminal.setRaw(true);
    output.write(PASTE.on);
    editor.prompt();
    if (draft) editor.write(toOneLine(draft));
    try {
      const [decoder, filter] = [new TextDecoder(), new PasteFilter()];
      while (!ended) {
        const bytes = this.terminal.readAvailable();
        if (bytes?.length === 0) break;
        const keys = bytes ? filter.push(decoder.decode(bytes, { stream: true })) : "";
        // Readline completes only on a tab that comes alone.
        for (const run of keys.split(/(\t)/).filter(Boolean)) input.write(run);
        await sleep(bytes ? 0 : POLL_MS, signal);
      }
    } finally {
      editor.close();
      output.write(PASTE.off + (ended?.line === undefined ? "\n" : ""));
      this.terminal.setRaw(false);
    }
    return ended?.line?.replaceAll(BREAK, "\n").replaceAll(TAB, "\t");
  }
}
