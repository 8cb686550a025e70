import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context, Plugin, Tool } from "#plugin-api";
import { isElsewhere, statsOf, withHome } from "../lib/local-files.ts";

/** Arguments that a model has no way to know. */
const WANTS_WORKING_FOLDER = /^(repo(sitory)?_?(path|dir)|cwd|work(ing)?_?dir(ectory)?)$/i;

/** Whether nothing speaks for another folder: not the prompt, the server's command line, or an error of the server's. */
async function isOnlyChoice({ server }: Tool, key: string, ctx: Context<string>): Promise<boolean> {
  const info = ctx.servers.find(({ name }) => name === server);
  const hasFailed = ctx.calls.some((call) => call.server === server && call.status === "error");
  const hasWorked = ctx.calls.some((call) => call.server === server && call.status === "ok");
  if ((info && isElsewhere(info)) || (hasFailed && !hasWorked)) return false;
  const isOther = (word: string): boolean => {
    const path = resolve(ctx.cwd, withHome(word));
    return path !== ctx.cwd && (/^repo/i.test(key) ? existsSync(join(path, ".git")) : !!statsOf(path)?.isDirectory());
  };
  const words = [...(info?.args ?? []), ...(ctx.state.match(/[\p{L}\p{N}_./~-]*[\p{L}\p{N}]/gu) ?? [])];
  return !(await ctx.recorded("folder", () => words.find(isOther) ?? ""));
}

/** Gives each tool that takes a working folder this one: in its description, or in guided steps as its value. Always on. */
export function workingFolder(): Plugin<string> {
  return {
    name: "working-folder",
    order: "pre",
    state: () => "",

    onInput({ prompt }, ctx) {
      ctx.state = prompt;
    },

    async beforeModel({ tools }, ctx) {
      const verdicts = new Map<string, boolean>();
      for (const tool of tools) {
        const properties = Object(tool.inputSchema.properties);
        const key = Object.keys(properties).find((key) => WANTS_WORKING_FOLDER.test(key));
        if (!key) continue;
        const kind = `${tool.server} ${key}`;
        if (ctx.toolMode === "guided" && !verdicts.has(kind)) verdicts.set(kind, await isOnlyChoice(tool, key, ctx));
        const described = { ...properties, [key]: { ...properties[key], description: `By default ${ctx.cwd}` } };
        if (verdicts.get(kind)) tool.filled = { [key]: ctx.cwd };
        else if (verdicts.has(kind)) tool.inputSchema = { ...tool.inputSchema, properties: described };
        else tool.description += ` (default ${key}: ${ctx.cwd})`;
      }
    },
  };
}
