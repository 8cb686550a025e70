// How fast each model has been, for estimates of time. It is a cache: without it, there is only no estimate.
import type { Middleware, Model } from "../core/model.ts";
import { CacheFile } from "../system/cache-file.ts";

const FORMAT_VERSION = 1;
/** In a shorter request, the time goes to other things than reading. */
const FEWEST_TOKENS = 500;
const FEWEST_WRITTEN = 5;
const KEPT = 5;

/** Tokens a second, of the last few runs. */
type Samples = Record<keyof NonNullable<Model["speed"]>, number[]>;

const fileOf = (key: string): CacheFile => new CacheFile("speeds", key, FORMAT_VERSION);

function samplesOf(key: string): Samples {
  const { reads, writes } = fileOf(key).read() ?? {};
  return Array.isArray(reads) && Array.isArray(writes) ? { reads, writes } : { reads: [], writes: [] };
}

/** The lower middle, since not every server tells what it had cached, which seems to be read at once. */
const typical = (samples: number[]): number | undefined => samples.toSorted((a, b) => a - b)[(samples.length - 1) >> 1];

export function speedOf(key: string): Model["speed"] {
  const samples = samplesOf(key);
  const [reads, writes] = [typical(samples.reads), typical(samples.writes)];
  return reads ? { reads, writes: writes ?? reads } : undefined;
}

/** Times the first long request of a process. Later ones mostly start as it does, and are cached. */
export function timing(key: string): Middleware {
  let isMeasured = false;
  return async (request, next) => {
    if (isMeasured) return next(request);
    const { listener } = request;
    const started = performance.now();
    let [firstToken, input, output] = [0, 0, 0];
    const timed =
      (hear: (delta: string) => void) =>
      (delta: string): void => {
        if (delta) firstToken ||= performance.now();
        hear(delta);
      };
    const reply = await next({
      ...request,
      listener: {
        ...listener,
        text: timed(listener.text),
        thinking: timed(listener.thinking),
        usage(usage) {
          [input, output] = [usage.input - (usage.cached ?? 0), usage.output];
          listener.usage(usage);
        },
      },
    });
    if (input < FEWEST_TOKENS || !firstToken || isMeasured) return reply;
    isMeasured = true;
    const { reads, writes } = samplesOf(key);
    reads.push((input * 1000) / (firstToken - started));
    if (output >= FEWEST_WRITTEN) writes.push((output * 1000) / Math.max(1, performance.now() - firstToken));
    fileOf(key).tryToWrite({ reads: reads.slice(-KEPT), writes: writes.slice(-KEPT) });
    return reply;
  };
}
