import { dirname, join } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Plugin } from "../../core/plugin.ts";
import { kindOfPath } from "../../system/files.ts";
import { configFolder } from "../../system/folders.ts";
import { readDataFile } from "../data-file.ts";
import { type Reading, textsIn } from "./dialect.ts";

/** For each of our file tools, the builtin's tools that show as much. Our search shows a file's lines. */
const COUNTERPARTS: Record<string, string[]> = {
  read_file: ["read_file", "read_multiple_files"],
  list_files: ["list_directory", "tree"],
  search_files: ["search_within_files"],
};
const BLOCKING_EVENTS = ["PreToolUse", "UserPromptSubmit"];

/** mcphost's builtin `fs`, as our `files` under the same name and the same restrictions. */
export async function builtinFiles(
  name: string,
  { options, allowedTools, excludedTools }: JsonObject,
  { warn }: Reading,
): Promise<Plugin> {
  const dirs = textsIn(isObject(options) ? options.allowed_directories : undefined);
  const [allowed = [], excluded = []] = [textsIn(allowedTools), textsIn(excludedTools)];
  const isKept = (tool: string): boolean => {
    const counterparts = COUNTERPARTS[tool] ?? [];
    const isExcluded = [tool, ...counterparts].some((other) => excluded.includes(other));
    return !isExcluded && (allowed.length === 0 || counterparts.some((other) => allowed.includes(other)));
  };
  warn(`The server "${name}" is mcphost's builtin fs. In its place are agent's file tools, which only read.`);
  const plugin = (await import("../../../plugins/tools/files.ts")).files({ dirs: dirs?.length ? dirs : undefined });
  return { ...plugin, name, tools: plugin.tools?.filter((tool) => isKept(tool.name)) };
}

/** Its shell hooks do not run here, so running on its config would drop a guard in silence. */
export async function checkShellHooks({ warn }: Reading): Promise<void> {
  const folders = [join(process.cwd(), ".mcphost"), join(dirname(configFolder()), "mcphost")];
  const files = folders.flatMap((folder) => ["yml", "yaml", "json"].map((type) => join(folder, `hooks.${type}`)));
  for (const file of files.filter(kindOfPath)) {
    const data = await readDataFile(file);
    const hooks = Object.entries(isObject(data) && isObject(data.hooks) ? data.hooks : {});
    const events = hooks.filter(([, entries]) => textsIn(entries)?.length).map(([event]) => event);
    const blocking = events.find((event) => BLOCKING_EVENTS.includes(event));
    if (blocking) {
      const advice = "Name its program in the plugin command-hook, and move that file away. See docs/mcphost.md.";
      throw new AgentError(
        "config",
        `${file} has a ${blocking} hook that could block a call, and agent does not run the hooks of that file.\n${advice}`,
      );
    }
    if (events.length > 0)
      warn(`The shell hooks in ${file} do not run. A plugin's afterToolCall or onEvent can do their work.`);
  }
}
