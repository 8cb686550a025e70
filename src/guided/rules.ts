// What the records of the calls so far say of the next one.
import { type JsonObject, scalarsIn } from "../base/json.ts";
import { wordsOf } from "../base/text.ts";
import { type CallRecord, repeatsOf } from "../core/call/record.ts";
import { isPolled } from "../core/tool-traits.ts";
import { callKey, type Tool } from "../core/tools.ts";
import { normalizeArguments } from "../schema/normalize.ts";
import type { Progress } from "./transcript.ts";

/** A model that is never stopped finds a name to follow in every result. */
const MOST_FOLLOWED = 1;
/** With one server, before a change. */
const MOST_LOOKS = 3;
const MOST_FILES = 8;

export type NextCall = Pick<CallRecord, "server" | "tool" | "arguments">;

export const isSetback = (call?: CallRecord): boolean => !!call && (call.status === "error" || call.isEmpty);

/** A model that stops at its first error or empty result has tried nothing. After a second in a row, it may give up. */
export const mayGiveUp = ({ calls }: Progress): boolean => !isSetback(calls.at(-1)) || isSetback(calls.at(-2));

/** An earlier call that shows this one to be in vain. */
export function precedentOf(written: NextCall, tool: Tool, { calls }: Progress): CallRecord | undefined {
  // A guard may have mended the line ends of the earlier one.
  const looseKey = (call: NextCall): string => callKey(call).replace(/\\[rn](?=")|\\r|\ufeff/g, "");
  const next = calls.findLast((call) => looseKey(call) === looseKey(written)) ?? written;
  const [before, latest] = [undefined, undefined, ...repeatsOf(next, calls)].slice(-2);
  if (isPolled(tool) && latest?.status === "ok" && latest.text !== before?.text) return undefined;
  const made = calls.find((call) => call.change && callKey(call) === callKey(next));
  // A small model makes its change again after a look at it. Only a look that shows something new is a reason to.
  const last = calls.at(-1) as CallRecord;
  const hasMovedOn = (): boolean =>
    last.likelyEffect === "read" && calls.some((call) => callKey(call) === callKey(last) && call.text !== last.text);
  if (made && (tool.roles.statement || tool.roles.places.length > 0 || !hasMovedOn())) return made;
  // A write that the model insists on may be meant, and is then for a person or a rule to decide.
  return !before && (latest?.held === "loss" || latest?.held === "unread") ? undefined : latest;
}

/** Whether the call takes back a change of this run: it reverses that move or edit, or writes back what was read before. */
export function undoes(next: NextCall, { roles }: Tool, { calls }: Progress): boolean {
  const values = scalarsIn(next.arguments);
  return calls.some((call, at) => {
    const place = call.change && call.targets.find((target) => values.includes(target));
    if (!place) return false;
    if (call.tool === next.tool && Bun.deepEquals(scalarsIn(call.arguments).toSorted(), values.toSorted())) return true;
    const content = String(next.arguments[roles.content ?? ""]).trim();
    return calls
      .slice(0, at)
      .some((read) => read.effect === "read" && read.targets.includes(place) && read.text.trim() === content);
  });
}

/** Whether the arguments use a name that only the last result has told, such as an id or a path. */
export function usesNewName(args: JsonObject, { calls, task }: Progress): boolean {
  if (calls.length > MOST_FOLLOWED) return false;
  const had = new Set(wordsOf(JSON.stringify([task, calls.map((call) => call.arguments)])));
  const told = new Set(wordsOf(calls.at(-1)?.text ?? "")).difference(had);
  const names = scalarsIn(args).filter((value) => value !== "0" && !/\s/.test(value));
  return names.flatMap(wordsOf).some((word) => told.has(word));
}

/** The argument that names the file, if the tool needs no more than that and a text to write or to replace. */
export function editedPlaceOf({ roles: { places, content, edit }, inputSchema, tool }: Tool): string | undefined {
  const own = [...places, content, edit?.list, edit?.before, edit?.after];
  const needsNoMore = normalizeArguments(inputSchema).required.every((key) => own.includes(key));
  const onlyAdds = wordsOf(tool).some((word) => /^(append|prepend)$/.test(word));
  return (content || edit) && places.length === 1 && needsNoMore && !onlyAdds ? places[0] : undefined;
}

/** The files that a change may be to: those that were read, and those that the task or the model names, with any folder that they were seen in. */
export function filesNamed({ task, calls, messages }: Progress, purpose: string): string[] {
  const pathsIn = (text: string): string[] =>
    text.match(/(?<![\p{L}\p{N}_./~-])[\p{L}\p{N}_./~-]{0,200}\.[a-z][a-z\d]{0,7}\b|\b\p{Lu}\p{Ll}+file\b/gu) ?? [];
  const named = pathsIn(`${task} ${purpose}`);
  const seen = messages.flatMap(({ role, text }) => (role === "assistant" ? [] : pathsIn(text.slice(0, 20_000))));
  const read = calls.flatMap(({ effect, status, targets }) => (effect === "read" && status === "ok" ? targets : []));
  const longer = seen.filter((path) => named.some((name) => path.endsWith(`/${name}`)));
  return [...new Set([...read, ...longer, ...named])].slice(-MOST_FILES);
}

/** Once it has looked, a model that is asked for a next step would go on to every other way of looking. */
export function towardsChange(tools: Tool[], { calls }: Progress): Tool[] {
  const isUsed = ({ server, tool }: Tool): boolean =>
    calls.some((call) => call.server === server && call.tool === tool);
  return tools.filter(
    (tool) =>
      tool.likelyEffect !== "read" ||
      tool.onDemand ||
      (calls.length < MOST_LOOKS && isUsed(tool)) ||
      !calls.some(({ server }) => server === tool.server),
  );
}
