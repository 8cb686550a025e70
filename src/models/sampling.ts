import type { Model, ModelRequest, Think } from "../core/model.ts";
import type { Caller, ModelOptions } from "./backend.ts";

const SEED = 42;
const RETRY_TEMPERATURE = 0.7;

/** From the least thinking to the most, as templates name them. */
const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"];

/**
 * A filter should give the same output twice, so the temperature is 0. A model that thinks goes in circles at 0, and one
 * that sets its own knows best for free text: those keep their sampling, and get a fixed seed. A later attempt is meant
 * to differ. A form must copy names and repeat keys, so no penalty may stand against that.
 */
export function samplingFor(
  { temperature, seed }: ModelOptions,
  { format, isExact, attempt = 0 }: Partial<ModelRequest>,
  model: { thinks: boolean; hasOwnTemperature?: boolean; repeatPenalty?: string },
): Record<string, number | undefined> {
  const isForm = (format || isExact) && !model.thinks;
  const keepsOwn = model.thinks || (model.hasOwnTemperature && !isForm);
  const penalties = isForm && {
    presence_penalty: 0,
    frequency_penalty: 0,
    ...(model.repeatPenalty && { [model.repeatPenalty]: 1 }),
  };
  if (attempt > 0)
    return {
      ...penalties,
      temperature: temperature ?? (keepsOwn ? undefined : RETRY_TEMPERATURE),
      seed: (seed ?? SEED) + attempt,
    };
  return keepsOwn && temperature === undefined
    ? { seed: seed ?? SEED }
    : { ...penalties, temperature: temperature ?? 0, seed };
}

/** The nearest to what is wanted among the values that a model takes, where those are known. */
export function nearestThink(wanted: Think | undefined, values?: unknown[]): boolean | string | undefined {
  if (wanted === undefined || !values || values.includes(wanted)) return wanted;
  const levels = wanted === true ? [] : EFFORTS.filter((level) => values.includes(level));
  const level = levels.find((level) => EFFORTS.indexOf(level) > EFFORTS.indexOf(String(wanted))) ?? levels.at(-1);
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
