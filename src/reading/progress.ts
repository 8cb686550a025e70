import { duration } from "../base/text.ts";
import type { RunContext } from "../core/run-context.ts";

/** Tells which of `total` like pieces of work is next, and the time left. */
export function reportProgress({ run }: RunContext, what: string, done: number, total: number, started: number): void {
  const left = done > 0 ? `, about ${duration(((performance.now() - started) / done) * (total - done))} left` : "";
  run.emit({ type: "progress", message: `${what} ${done + 1} of ${total}${left}`, done, total });
}
