// Writes down what the calls of one run, or of one batch, do.
import { rmSync } from "node:fs";
import { systemReason } from "#plugin-api";
import { isMove } from "./change.ts";
import { type Checkpoint, scanWithCopies, uncovered } from "./checkpoint.ts";
import { type OpenCall, openCall, settleKilledCalls } from "./open-calls.ts";
import { outcomeOf } from "./outcome.ts";
import { prune } from "./prune.ts";
import type { Scan } from "./scan.ts";
import type { Scope } from "./scope.ts";
import { type CallLine, type Header, StoredRun } from "./store.ts";

export interface Watched {
  /** As `server/tool`. */
  tool: string;
  scope: Scope;
  /** Nothing is lost without a copy, or a person has accepted that. */
  mayGoUncopied: boolean;
}

interface Begun {
  run: StoredRun;
  checkpoint: Checkpoint;
  open?: OpenCall;
}

/** A call that was kept from running, since it could not have been undone. */
export class NoCopy extends Error {}

/** After this many bytes of copies, those that are no longer needed are removed, so that a long batch fills no disk. */
const TIDY_AFTER_BYTES = 2 ** 26;

export class Journal {
  #run?: StoredRun;
  #latest?: Scan;
  #calls = 0;
  #running = 0;
  #untidyBytes = 0;
  #isClosed = false;
  /** While a call has no outcome, it is not known which copies are needed. */
  #unsettled = 0;

  constructor(private readonly header: Omit<Header, "time">) {}

  get run(): StoredRun | undefined {
    return this.#run;
  }

  /** Makes the call between two looks at its scope. Gives its last line, or none if it could not be written down. */
  async watch<T>(watched: Watched, call: () => Promise<T>): Promise<{ result: T; line?: CallLine }> {
    this.#running++;
    try {
      const begun = await this.#begin(watched).catch((error) => {
        if (!watched.mayGoUncopied) throw new NoCopy(systemReason(error));
        return undefined;
      });
      using _open = begun?.open;
      // After a failure the tool may still be at work, so the call stays open.
      this.#unsettled++;
      const result = await call();
      const line = begun && (await this.#end(begun).catch(() => undefined));
      if (line || !begun) this.#unsettled--;
      return { result, line };
    } finally {
      this.#running--;
      this.#tidy();
    }
  }

  /** The call has turned out to be no change. */
  dismiss(line: CallLine): void {
    this.#run?.append({ call: line.call, tool: line.tool, time: line.time }, false);
  }

  close(): void {
    this.#isClosed = true;
    this.#tidy();
  }

  async #begin({ tool, scope, mayGoUncopied }: Watched): Promise<Begun> {
    await settleKilledCalls();
    if (!this.#run) prune();
    this.#run ??= StoredRun.begin(this.header);
    const [run, start] = [this.#run, Date.now()];
    const before = await scanWithCopies(scope.roots, run.copies, this.#latest, (error) => {
      if (!mayGoUncopied) throw error;
    });
    const checkpoint = { line: { call: String(++this.#calls), tool, time: Date.now() }, scope, before, start };
    using stack = new DisposableStack();
    const open = scope.roots.length > 0 ? stack.use(openCall(run, checkpoint)) : undefined;
    // Declared before the call runs, since a kill may leave this as the last word.
    const isUnwatched = scope.kind === "open" || (!open && scope.kind !== "own");
    run.append({
      ...checkpoint.line,
      gap: uncovered(before) ?? (isUnwatched ? `What ${tool} does cannot be watched.` : undefined),
    });
    stack.move();
    return { run, checkpoint, open };
  }

  async #end({ run, checkpoint, open }: Begun): Promise<CallLine> {
    const { line, after } = await outcomeOf(checkpoint);
    run.append(line);
    open?.settled();
    this.#latest = after;
    for (const change of line.changes ?? []) this.#untidyBytes += isMove(change) ? 0 : (change.before?.size ?? 0);
    this.#dropHardLinks(checkpoint, line);
    return line;
  }

  /** At once, since the user's file has one name more until then. */
  #dropHardLinks({ before }: Checkpoint, { changes = [] }: CallLine): void {
    const needed = new Set(changes.map((change) => !isMove(change) && change.before?.hardLink));
    for (const { snapshot } of before.values())
      if (snapshot.hardLink && !needed.has(snapshot.hardLink))
        rmSync(this.#run?.copies.pathOf(snapshot.hardLink) ?? "");
  }

  #tidy(): void {
    const run = this.#run;
    if (!run || this.#running > 0) return;
    if (this.#isClosed) {
      this.#run = undefined;
      if (this.#unsettled === 0) run.close();
      else run.unlock();
    } else if (this.#untidyBytes > TIDY_AFTER_BYTES && this.#unsettled === 0) {
      run.tidy([...(this.#latest?.values() ?? [])].map(({ snapshot }) => snapshot.hash));
      this.#untidyBytes = 0;
    }
  }
}
