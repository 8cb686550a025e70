import type { JsonObject } from "../base/json.ts";
import type { Input, Message } from "../core/messages.ts";
import type { Middleware } from "../core/model.ts";
import type { Run, RunOptions } from "../core/run.ts";
import type { CallMiddleware, Runtime } from "../core/run-context.ts";
import type { Row } from "../input/records.ts";
import type { RunSettings } from "./settings.ts";

/** What it takes to print a record again. Line 0 is what stands above the records. */
export interface Printed {
  line: number;
  input?: unknown;
  row?: Row;
  /** For `--filter` as it came, and for `--group` as the model had it. */
  text?: string;
}

/** Stands between the runs and the world: a recorder, or a player in the world's place. */
export interface Tap {
  /** `record` is the fields of the batch's record that the run is for. */
  newRun(options: RunOptions, record?: JsonObject): Run;
  /** For a run that is about to answer. `model` lies beneath the repairs, and `call` past the gates. */
  open(run: Run, runtime: Runtime, input: Input, history: Message[], settings?: RunSettings): Taps;
  /** Hears that a batch has printed a record's line. */
  printed?(record: Printed): void;
}

export interface Taps {
  model: Middleware;
  call: CallMiddleware;
}
