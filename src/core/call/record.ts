// What is known of a call that has ended. Prose is made from these records, and never read back.
import { type JsonObject, parseJson, scalarsIn } from "../../base/json.ts";
import type { Mask } from "../../base/secrets.ts";
import { shorten, summarizeArguments } from "../../base/text.ts";
import type { CallStatus, Change } from "../events.ts";
import type { Effect } from "../tool-traits.ts";
import type { ToolCall } from "../tools.ts";

/**
 * Why a call did not go to its tool: a person `refused` it, a rule or a plugin has `forbidden` it, it stayed `unapproved`
 * for want of a person, or it was `invalid`. A plugin that answers in the tool's place gives a reason of its own.
 */
export type HoldReason = "refused" | "forbidden" | "unapproved" | "invalid" | "plugin" | (string & {});

export interface CallRecord {
  /** The id that its events have. */
  id: string;
  /** The name of its server. */
  server: string;
  /** The name of its tool. */
  tool: string;
  /** Its arguments after all repairs and hooks. */
  arguments: JsonObject;
  /** The plugin that made it. The model's own calls have none. */
  caller?: string;
  /** The model's turn in which it was made. */
  step: number;
  /** Whether this very call is known to be a "read" or a "change". A `SELECT` is a read, whichever tool takes it. */
  effect: Effect;
  /** The same, with a guess in place of "unknown". No guard should rest on it. */
  likelyEffect: Effect;
  /** "ok", "error" or "denied". A change whose result starts like `Error:` counts as an error. */
  status: CallStatus;
  /** Why it did not go to its tool, such as "refused" by a person, "forbidden" by a rule, "unapproved" or "invalid". */
  held?: HoldReason;
  /** The files, folders or tables that it names. */
  targets: string[];
  /** Its result, before any hook. */
  text: string;
  /** It succeeded, but found nothing, touched no row, or was a dry run. */
  isEmpty: boolean;
  /** Its result was taken out of the history to make room. */
  isForgotten?: boolean;
  /** What it changed, as in `result.changes`. */
  change?: Change;
}

/** What a plugin can tell of one call, beyond what its tool's listing says. */
export interface CallDescription {
  effect?: Effect;
  /** What it names beside its paths, such as tables. */
  targets?: string[];
  /** What it did in a word, such as `UPDATE`, and to how many rows. */
  verb?: string;
  rows?: number;
  /** Whether its result reports a failure that the server has not marked as one. */
  isError?: boolean;
}

/** So many characters of a result tell whether it is a failure, or empty. */
export const OPENING = 300;
const LONGEST_DIFF = 2000;
/** A result that opens with the word and a colon, as most databases and runtimes word a failure. */
const ERROR_TEXT =
  /^\s*(([\w.]+ ){0,2}[\w.]*(errors\.\w+|error|exception)( [\w() ]{1,30})?:|\{\s*"error": ?(?!null|false|""))/i;
const NOTHING_FOUND = /^\s*(\[\]|no (matches|results)( found)?\.?|the file is empty\.)\s*$/i;

/** Whether a result opens with the likes of `Error:`, as some servers give a failure. */
export const opensAsError = (text: string): boolean => ERROR_TEXT.test(text.slice(0, OPENING));

/** Whether the call tells its tool only to show what it would do. */
export const isDryRun = ({ arguments: args, inputSchema }: ToolCall): boolean =>
  Object.keys(inputSchema.properties ?? args).some((key) => /^dry[_-]?run$/i.test(key) && args[key] === true);

/** Such as `{"entities": [], "relations": []}`. */
const holdsNothing = (text: string): boolean =>
  text.length < 300 && text.includes("[") && scalarsIn(parseJson(text)).length === 0;

export function recordOf(
  call: ToolCall,
  end: Pick<CallRecord, "step" | "status" | "held" | "text">,
  { effect: known, targets: named = [], verb, rows, isError: hasFailed }: CallDescription,
  mask: Mask,
): CallRecord {
  const { id, server, tool, arguments: args, caller, roles, lines } = call;
  const { effect, likelyEffect } = known ? { effect: known, likelyEffect: known } : call;
  const places = roles.places.flatMap((key) => args[key]).filter((place) => typeof place === "string");
  const targets = [...new Set([...places, ...named])];
  const opening = end.text.slice(0, OPENING);
  const { failure, empty } = call.profile ?? {};
  // A profile's pattern has been applied by now. Without one, what a tool reads may well open like an error.
  const isError = !failure && (hasFailed ?? (likelyEffect === "change" && opensAsError(opening)));
  const status = end.status === "ok" && isError ? "error" : end.status;
  const isRead = likelyEffect === "read";
  const isEmpty =
    status === "ok" &&
    ((!!empty && new RegExp(empty).test(opening)) ||
      (isRead ? NOTHING_FOUND.test(opening) || holdsNothing(end.text) : rows === 0 || isDryRun(call)));
  const hasChanged =
    status === "ok" && !end.held && !isRead && !isEmpty && !(lines?.added === 0 && lines.removed === 0);
  const change = {
    server,
    tool,
    targets: mask(targets),
    arguments: summarizeArguments(mask(args)),
    isCertain: effect === "change",
    verb,
    rows,
    lines,
    diff: lines && call.preview ? shorten(mask(call.preview), LONGEST_DIFF) : undefined,
  };
  const record = { id, server, tool, arguments: args, caller, effect, likelyEffect, targets, isEmpty };
  return { ...record, ...end, status, ...(hasChanged && { change }) };
}
