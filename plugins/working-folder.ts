import type { Plugin } from "#plugin-api";

/** Arguments that a model has no way to know. */
const WANTS_WORKING_FOLDER = /^(repo(sitory)?_?(path|dir)|cwd|work(ing)?_?dir(ectory)?)$/i;

/** Names the working folder in the description of each tool that takes one. Always on. */
export function workingFolder(): Plugin {
  return {
    name: "working-folder",
    order: "pre",
    beforeModel({ tools }, { cwd, toolMode }) {
      for (const tool of tools) {
        const key = Object.keys(tool.inputSchema.properties ?? {}).find((key) => WANTS_WORKING_FOLDER.test(key));
        if (key && toolMode === "guided") tool.argumentHint = `default ${key}: ${cwd}`;
        else if (key) tool.description += ` (default ${key}: ${cwd})`;
      }
    },
  };
}
