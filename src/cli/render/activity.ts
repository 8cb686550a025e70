import { isatty } from "node:tty";
import type { Mask } from "../../base/secrets.ts";
import { counted, shorten, summarizeArguments } from "../../base/text.ts";
import type { Change, EventOf, Source } from "../../core/events.ts";
import { isLoud } from "../../core/notices.ts";
import type { Log } from "../log.ts";
import type { Renderer } from "./answer.ts";

const ACTIONS = {
  denied: "denied",
  answered: "answered",
  "changed-arguments": "arguments changed",
  "changed-result": "result changed",
};

const nameOf = ({ server, tool }: { server: string; tool: string }): string => (server ? `${server}/${tool}` : tool);

/** Of a batch, a later record may yet do what cannot be undone, so its id is given. */
function undoAdvice({ undo, undoGap }: Change, isRecord: boolean): string {
  if (!undo) return undoGap ? ". It cannot be undone" : "";
  if (undoGap) return `. The run can be undone only in part: agent undo ${undo}`;
  return `. To take it back: agent undo${isRecord ? ` ${undo}` : ""}`;
}

function describeChange(change: Change, isRecord: boolean): string {
  const { targets, isCertain, verb, rows, lines, diff } = change;
  const sizes = [
    lines && `${counted(lines.added, "line")} added, ${lines.removed} removed`,
    verb && (rows === undefined ? verb : `${verb} of ${counted(rows, "row")}`),
  ];
  const what = [shorten(targets.join(", "), 200), ...sizes].filter(Boolean).join(": ");
  return `${isCertain ? "" : "Perhaps "}${what ? `${what}, by ${nameOf(change)}` : `by ${nameOf(change)} ${change.arguments}`}${undoAdvice(change, isRecord)}${diff ? `\n${diff}` : ""}`;
}

function describeSource({ file, line, page, slide, sheet, time, quote }: Source): string {
  const place = [
    file,
    sheet && `sheet ${sheet}`,
    page && `page ${page}`,
    slide && `slide ${slide}`,
    line && `line ${line}`,
    time && `at ${time}`,
  ];
  return `${place.filter(Boolean).join(", ")}: "${quote.replace(/\s+/g, " ")}"`;
}

/** Tells on stderr what the run does: a line for each call, notice and failure, and what it waits for. */
export function renderActivity(
  log: Pick<Log, "line" | "waitFor" | "progress">,
  mask: Mask,
  isRecord = false,
): Renderer {
  const running = new Map<string, EventOf<"tool_call">>();
  let model = "the model";

  function reportCall(result: EventOf<"tool_result">): void {
    const args = summarizeArguments(mask(result.arguments ?? running.get(result.id)?.arguments ?? {}));
    const why =
      result.status === "ok" ? "" : `: ${shorten(mask(result.text.slice(0, 4000)).replace(/\s+/g, " "), 400)}`;
    const by = (result.plugins ?? []).map(({ name, action }) => `, ${ACTIONS[action]} by ${name}`).join("");
    const line = `${nameOf(result)} ${args} ${result.status} (${result.ms} ms${by})${why}`;
    log.line(result.status === "denied" ? "warn" : "info", "tool", line);
    running.delete(result.id);
  }

  return (event) => {
    switch (event.type) {
      case "start":
        model = event.model || "the call";
        return log.waitFor(model);
      case "text":
        // A status line would overwrite text that streams to the same screen.
        return event.final || isatty(1) ? log.waitFor() : undefined;
      case "thinking":
        return isatty(2) ? log.progress(`${model} to think`) : undefined;
      case "tool_call":
        running.set(event.id, event);
        return log.waitFor(nameOf(event));
      case "tool_result":
        reportCall(event);
        return log.waitFor([...running.values()].map(nameOf).join(", ") || model);
      case "progress":
        return log.progress(mask(event.message));
      case "notice":
        return log.line(isLoud(event.code) ? "warn" : "info", "note", mask(event.message));
      case "result":
        log.waitFor();
        for (const change of event.changes ?? []) log.line("info", "changed", describeChange(change, isRecord));
        for (const source of event.sources ?? []) log.line("info", "source", mask(describeSource(source)));
        if (event.sources?.length === 0)
          log.line("info", "source", "No passage that the model read has the answer's words.");
        if (event.error && !/^(output_closed|no_match)$/.test(event.error.code))
          log.line("error", "error", mask(event.error.message));
    }
  };
}

/** A record's calls and notices, under its number. The batch reports its result, in order, and owns the status line. */
export function renderRecordActivity(log: Log, mask: Mask, record: number): Renderer {
  const line: Log["line"] = (type, tag, message) => log.line(type, tag, `Record ${record}: ${message}`);
  const activity = renderActivity({ line, waitFor() {}, progress() {} }, mask, true);
  return (event) => activity(event.type === "result" ? { ...event, error: undefined } : event);
}
