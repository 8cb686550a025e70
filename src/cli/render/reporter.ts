import type { Mask } from "../../base/secrets.ts";
import type { Shell } from "../shell.ts";
import { renderActivity } from "./activity.ts";
import { type Renderer, renderAnswer, renderJson } from "./answer.ts";

/** Shows a run's events on both streams. */
export function createReporter(
  { stdout, log }: Shell,
  json: boolean | undefined,
  mask: Mask,
  asText = renderAnswer,
): Renderer {
  const output = json ? renderJson(stdout) : asText(stdout);
  const activity = renderActivity(log, mask);
  return (event) => {
    // The status line must be gone before anything else reaches the screen.
    if (event.type === "result" || stdout.isTerminal) log.eraseStatus();
    if (event.type === "text") activity(event);
    output(event);
    if (event.type !== "text") activity(event);
  };
}

/** For a command that prints its own output, such as a batch's records. Stdout gets a `result` only if it was cut short. */
export function createBatchReporter({ stdout, log }: Shell, json: boolean | undefined, mask: Mask): Renderer {
  const activity = renderActivity(log, mask);
  return (event) => {
    activity(event);
    if (json && event.type === "result" && event.error && !/^(records_failed|no_match)$/.test(event.error.code))
      renderJson(stdout)(event);
  };
}
