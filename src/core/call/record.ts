// What is known of a call that has ended. Prose is made from these records, and never read back.
import { type JsonObject, parseJson, scalarsIn } from "../../base/json.ts";
import type { Mask } from "../../base/secrets.ts";
import { shorten, summarizeArguments } from "../../base/text.ts";
import type { CallStatus, Change } from "../events.ts";
import { parseSql, type Statement } from "../sql.ts";
import type { Effect } from "../tool-traits.ts";
import type { ToolCall } from "../tools.ts";

/**
 * Why a call did not go to its tool: a person `refused` it, a rule or a plugin has `forbidden` it, it stayed `unapproved`
 * for want of a person, or it was `invalid`. A plugin that answers in the tool's place gives a reason of its own.
 */
export type HoldReason = "refused" | "forbidden" | "unapproved" | "invalid" | "plugin" | (string & {});

export interface CallRecord {
  id: string;
  server: string;
  tool: string;
  /** As they were last: after the repairs and the hooks. */
  arguments: JsonObject;
  /** The plugin that made it. The model's own calls have none. */
  caller?: string;
  step: number;
  /** Of this very call: a `SELECT` is a read, whichever tool takes it. */
  effect: Effect;
  likelyEffect: Effect;
  /** An error that a server gave as an ordinary result counts as one here. */
  status: CallStatus;
  held?: HoldReason;
  /** The files, folders or tables that it names. */
  targets: string[];
  /** Its result, before any hook. */
  text: string;
  /** It went well, but found nothing, touched no row, or was a dry run. */
  isEmpty: boolean;
  /** Its result was taken out of the history to make room. */
  isForgotten?: boolean;
  change?: Change;
}

/** So many characters of a result tell whether it is a failure, or empty. */
export const OPENING = 300;
const LONGEST_DIFF = 2000;
/** A result that opens with the word and a colon, as most databases and runtimes word a failure. */
const ERROR_TEXT =
  /^\s*(([\w.]+ ){0,2}[\w.]*(errors\.\w+|error|exception)( [\w() ]{1,30})?:|\{\s*"error": ?(?!null|false|""))/i;
/** Some drivers give a database's message without that word. */
const POSTGRES_DETAIL = /^(LINE \d+|DETAIL|HINT): /m;
const NOTHING_FOUND = /^\s*(\[\]|no (matches|results)( found)?\.?|the file is empty\.)\s*$/i;
const ROW_COUNT =
  /(?:affected.?rows|rows?.?affected|row.?count|changes)\W{1,4}(\d+)|(\d+) rows?(?:\(s\))? affected|^(?:UPDATE|DELETE|INSERT \d+) (\d+)\s*$/i;

/**
 * The statements that a call would run, if it takes SQL.
 * @example statementsOf(call).some(({ isWholeTable }) => isWholeTable)
 */
export function statementsOf({ roles, arguments: args, annotations }: ToolCall): Statement[] {
  if (!roles.statement || annotations.readOnlyHint) return [];
  const statements = [args[roles.statement]].flat().flatMap((sql) => (typeof sql === "string" ? parseSql(sql) : []));
  return statements.some(({ effect }) => effect !== "unknown") ? statements : [];
}

/** Whether the call tells its tool only to show what it would do. */
export const isDryRun = ({ arguments: args, inputSchema }: ToolCall): boolean =>
  Object.keys(inputSchema.properties ?? args).some((key) => /^dry[_-]?run$/i.test(key) && args[key] === true);

function effectsOf(call: ToolCall): Pick<CallRecord, "effect" | "likelyEffect"> {
  const effects = statementsOf(call).map(({ effect }) => effect);
  const effect = (["change", "unknown", "read"] as const).find((effect) => effects.includes(effect));
  return { effect: effect ?? call.effect, likelyEffect: effect ?? call.likelyEffect };
}

/** Whether nothing rules out that this very call changes something. */
export const mayChange = (call: ToolCall): boolean => effectsOf(call).effect !== "read";

/** Such as `{"entities": [], "relations": []}`. */
const holdsNothing = (text: string): boolean =>
  text.length < 300 && text.includes("[") && scalarsIn(parseJson(text)).length === 0;

export function recordOf(
  call: ToolCall,
  end: Pick<CallRecord, "step" | "status" | "held" | "text">,
  mask: Mask,
): CallRecord {
  const { id, server, tool, arguments: args, caller, roles, lines } = call;
  const { effect, likelyEffect } = effectsOf(call);
  const statements = statementsOf(call);
  const places = roles.places.flatMap((key) => args[key]).filter((place) => typeof place === "string");
  const targets = [...new Set([...places, ...statements.flatMap(({ table }) => table ?? [])])];
  const opening = end.text.slice(0, OPENING);
  const { failure, empty } = call.profile ?? {};
  // A profile's pattern has been applied by now. Without one, what a tool reads may well open like an error.
  const isError =
    !failure &&
    (statements.length > 0
      ? ERROR_TEXT.test(opening) || POSTGRES_DETAIL.test(opening)
      : likelyEffect === "change" && ERROR_TEXT.test(opening));
  const status = end.status === "ok" && isError ? "error" : end.status;
  const [only, other] = statements.filter(({ effect }) => effect === "change");
  const count = !other && /^(INSERT|UPDATE|DELETE)$/.test(only?.verb ?? "") && ROW_COUNT.exec(opening);
  const rows = count ? Number(count.slice(1).join("")) : undefined;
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
    verb: only?.verb,
    rows,
    lines,
    diff: lines && call.preview ? shorten(mask(call.preview), LONGEST_DIFF) : undefined,
  };
  const record = { id, server, tool, arguments: args, caller, effect, likelyEffect, targets, isEmpty };
  return { ...record, ...end, status, ...(hasChanged && { change }) };
}
