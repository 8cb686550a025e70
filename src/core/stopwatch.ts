// Times a plugin's hook for `--debug`.
import { trace } from "../base/trace.ts";
import type { Plugin } from "./plugin.ts";

export interface Stopwatch extends Disposable {
  /** Leaves out the time of the model or the tool that a hook stands around. */
  without<T>(work: () => Promise<T>): Promise<T>;
}

/** Reports when it is disposed of, unless the hook took less than `leastMs`. */
export function stopwatch({ name }: Plugin, hook: keyof Plugin, leastMs = 0): Stopwatch {
  let started = performance.now();
  return {
    async without(work) {
      const paused = performance.now();
      try {
        return await work();
      } finally {
        started += performance.now() - paused;
      }
    },
    [Symbol.dispose]() {
      const ms = Math.round((performance.now() - started) * 10) / 10;
      if (ms >= leastMs) trace("hook", { plugin: name, hook, ms });
    },
  };
}
