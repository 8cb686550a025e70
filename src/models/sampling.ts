import { type Model, THINK_LEVELS, type Think } from "../core/model.ts";
import type { Caller, ModelOptions } from "./backend.ts";

const SEED = 42;
const RETRY_TEMPERATURE = 0.7;

/**
 * A filter should give the same output twice, so the temperature is 0. A model that thinks goes in circles at 0, and one
 * that sets its own knows best for free text: those keep their sampling, and get a fixed seed. A later attempt is meant
 * to differ.
 */
export function samplingFor(
  { temperature, seed }: ModelOptions,
  keepsOwn: boolean,
  attempt = 0,
): Pick<ModelOptions, "temperature" | "seed"> {
  if (attempt > 0)
    return { temperature: temperature ?? (keepsOwn ? undefined : RETRY_TEMPERATURE), seed: (seed ?? SEED) + attempt };
  if (temperature !== undefined) return { temperature, seed };
  return keepsOwn ? { seed: seed ?? SEED } : { temperature: 0, seed };
}

/** The nearest to what is wanted among the values that a model takes, where those are known. */
export function nearestThink(wanted: Think | undefined, values?: unknown[]): Think | undefined {
  if (wanted === undefined || !values || values.includes(wanted)) return wanted;
  const levels = THINK_LEVELS.filter((level) => values.includes(level));
  const level = wanted === false ? levels[0] : wanted === "max" ? levels.at(-1) : undefined;
  return level ?? (values.includes(true) || undefined);
}

/** Says where `--think` or `--no-think` cannot be had. */
export function noteThinking(
  { name, supports, traits }: Model,
  wanted: Think | undefined,
  values: unknown[] | undefined,
  { notice }: Caller,
): void {
  if (wanted && !supports.thinking) notice("no_thinking", `${name} cannot think, so --think does nothing.`);
  else if (wanted === false && traits?.alwaysThinks)
    notice("no_thinking", `${name} always thinks, so it is asked to think as little as it can.`);
  else if (typeof wanted === "string" && values && !values.includes(wanted))
    notice("no_thinking", `${name} has no level ${wanted} of thinking. It takes: ${values.join(", ")}.`);
}
