// What a tool does, worked out once from what its server lists. Only `likelyEffect` is a guess.
import { wordsOf } from "../base/text.ts";
import { normalizeArguments } from "../schema/normalize.ts";
import { type ArgumentRoles, rolesOf } from "../schema/roles.ts";
import type { Tool, ToolDefinition } from "./tools.ts";

export type Effect = "read" | "change" | "unknown";

export interface ToolTraits {
  /** From its annotations, its arguments or a profile. */
  effect: Effect;
  /** The same, but from its name where that is unknown. It steers, and no guard rests on it. */
  likelyEffect: Effect;
  roles: ArgumentRoles;
}

/** The helper through which a server's prompt is read. */
export const PROMPT_TOOL = "get_server_prompt";

const READ_VERB =
  /^(read|get|list|ls|search|find|describe|show|view|fetch|lookup|retrieve|compute|calculate|estimate|snapshot|check)$/;
const CHANGE_VERB =
  /^(write|create|delete|remove|drop|update|insert|append|add|set|clear|edit|move|rename|send|post|commit|reset|cancel|rm|mv|mkdir)$/;

/** `known` is what a profile says. */
export function traitsOf(
  definition: ToolDefinition,
  known: { isRead?: boolean; roles?: Partial<ArgumentRoles> } = {},
): ToolTraits {
  const { name, annotations: { readOnlyHint, destructiveHint } = {} } = definition;
  const roles = { ...rolesOf(definition.description, normalizeArguments(definition.inputSchema)), ...known.roles };
  const isChange = readOnlyHint === false || destructiveHint || roles.content || roles.edit;
  const isRead = readOnlyHint || (!isChange && known.isRead);
  const effect = isRead ? "read" : isChange ? "change" : "unknown";
  const has = (verb: RegExp): boolean => wordsOf(name).some((word) => verb.test(word));
  const byName = has(CHANGE_VERB) ? "change" : has(READ_VERB) ? "read" : "unknown";
  return { effect, likelyEffect: effect === "unknown" ? byName : effect, roles };
}

/**
 * By its name, a tool that is called until something else has finished.
 * @example isPolled({ tool: "job_status", likelyEffect: "read" }) // true
 */
export const isPolled = ({ tool, likelyEffect }: { tool: string; likelyEffect: Effect }): boolean =>
  likelyEffect !== "change" && /^(poll|wait|watch)\b|\b(status|progress)$/.test(wordsOf(tool).join(" "));

/** The `caller` of the read with which an edit by code begins. Code then has the whole text of that file. */
export const EDIT_CALLER = "edits";

const isDeprecated = ({ description }: Tool): boolean => /\bdeprecated\b/i.test(description);

/**
 * The read-only tools that give the text of one file, the likeliest first.
 * @example const [reader] = fileReaders(ctx.tools)
 */
export const fileReaders = (tools: Tool[]): Tool[] =>
  tools
    .filter(({ effect, roles: { places }, tool }) => {
      const name = wordsOf(tool).join(" ");
      const isOne = places.length === 1 && !/s$/.test(places[0] ?? "");
      return (
        effect === "read" &&
        isOne &&
        /\b(read|cat|contents?|get (file|note)$)\b/.test(name) &&
        !/media|image|dir/.test(name)
      );
    })
    .toSorted((a, b) => Number(isDeprecated(a)) - Number(isDeprecated(b)));
