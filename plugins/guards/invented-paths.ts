import { existsSync } from "node:fs";
import { basename } from "node:path/posix";
import { distance } from "fastest-levenshtein";
import type { Context, Hold, Plugin, ToolCall } from "#plugin-api";
import { isElsewhere } from "../lib/local-files.ts";

interface Seen {
  /** The words of the user's prompt. */
  names: string[];
}

/** Everything that the model was shown, apart from its own replies. */
const shownTexts = ({ sent, tools, servers }: Context): string[] => [
  ...sent.flatMap(({ role, text }) => (role === "assistant" ? [] : text)),
  ...tools.map(({ description }) => description),
  ...servers.flatMap(({ args = [] }) => args),
];

/** The name that the user gave, if the model has put it in a folder that neither exists nor was ever mentioned. */
function withoutInventedFolder(path: string, ctx: Context<Seen>): string {
  const { names } = ctx.state;
  const [name] = names.filter((name) => path.endsWith(`/${name}`)).sort((a, b) => b.length - a.length);
  const folder = name && path.startsWith("/") ? path.slice(0, -name.length - 1) : "";
  // The top of the disk is always there, so it is the file that must be missing.
  if (name && path === `/${name}` && !names.includes(path)) return existsSync(path) ? path : name;
  return name && folder && !existsSync(folder) && !shownTexts(ctx).some((text) => text.includes(folder)) ? name : path;
}

const MOST_SLIPS = 2;

/** A small model may misspell the new name that it was given. That is sent back once, and never mended by a guess. */
function heldForSpelling(call: ToolCall, ctx: Context<Seen>): Hold | undefined {
  const { state, calls } = ctx;
  const shown = shownTexts(ctx);
  if (calls.some(({ held }) => held === "misspelled")) return undefined;
  const written = call.roles.places.map((key) => basename(String(call.arguments[key] ?? "")));
  const used = [...written, ...calls.flatMap(({ targets }) => targets.map((target) => basename(target)))];
  const timesShown = (name: string): number => shown.filter((text) => text.includes(name)).length;
  const unused = state.names
    .map((name) => basename(name))
    .filter((name) => /\p{L}{3}\.\p{L}/u.test(name) && !used.includes(name) && timesShown(name) <= 1);
  for (const name of written.filter((name) => timesShown(name) === 0)) {
    const meant = unused.find((other) => distance(other, name) <= MOST_SLIPS);
    if (meant)
      return {
        result: { text: `Not run: the task says ${meant}, and not ${name}.`, isError: true },
        held: "misspelled",
      };
  }
  return undefined;
}

/** Asked for notes.txt, a small model calls for /home/user/notes.txt. This puts the user's own name back, for a read. */
export function inventedPaths(): Plugin<Seen> {
  return {
    name: "invented-paths",
    order: "pre",
    state: () => ({ names: [] }),

    onInput({ prompt }, { state }) {
      state.names.push(...(prompt.match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu) ?? []));
    },

    beforeToolCall(call, ctx) {
      const { servers, notice } = ctx;
      // A guess must never redirect a change, and this disk says nothing about another's.
      if (!call.annotations.readOnlyHint) return heldForSpelling(call, ctx);
      if (servers.some((server) => server.name === call.server && isElsewhere(server))) return;
      const mend = (value: unknown): unknown => {
        if (typeof value !== "string") return Array.isArray(value) ? value.map(mend) : value;
        const meant = withoutInventedFolder(value, ctx);
        if (meant !== value) notice(`Using ${meant} where the model wrote ${value}.`, "path_repaired");
        return meant;
      };
      const entries = Object.entries(call.arguments).map(([key, value]) => [
        key,
        call.roles.places.includes(key) ? mend(value) : value,
      ]);
      return { arguments: Object.fromEntries(entries) };
    },
  };
}
