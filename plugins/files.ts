import { checkOptions, type LocalTool, type Plugin } from "#plugin-api";
import { Fence } from "./files/fence.ts";
import { listFiles, readFile, searchFiles } from "./files/operations.ts";
import { whyTooWide } from "./wide-roots.ts";

export interface FilesOptions {
  /** Relative to the config's folder, which is the default. */
  dirs?: string[];
  /** Also show dotfiles and key files. */
  hidden?: boolean;
}

function readOnlyTool(
  name: string,
  description: string,
  argument: string,
  about: string,
  run: LocalTool["run"],
): LocalTool {
  const properties = { [argument]: { type: "string", description: about } };
  const required = name === "list_files" ? [] : [argument];
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required },
    annotations: { readOnlyHint: true, openWorldHint: false },
    run,
  };
}

/**
 * Read-only tools to list, read and search, held inside some folders. `--dir` turns it on.
 * @example files({ dirs: ["./notes"] })
 */
export function files(options: FilesOptions = {}): Plugin {
  checkOptions("files", options, { dirs: "list", hidden: "boolean" });
  const { dirs = ["."], hidden = false } = options;
  let fence: Fence;
  let uncheckedRoots: string[] = [];

  return {
    name: "files",

    async setup({ resolve }) {
      fence = await Fence.around(dirs.map(resolve), hidden);
      uncheckedRoots = [...fence.roots];
    },

    onInput(_input, ctx) {
      for (const root of uncheckedRoots.splice(0)) {
        const reach = whyTooWide(root);
        if (reach) ctx.notice(`The file tools are handed ${root}: ${reach}. Give them a narrower folder.`, "wide_root");
      }
    },

    tools: [
      readOnlyTool("read_file", "Read the text of a file.", "path", "The file's relative path", ({ path }) =>
        readFile(fence, path),
      ),
      readOnlyTool("list_files", "List the files in a folder.", "path", 'The folder; "." is the top one', ({ path }) =>
        listFiles(fence, path || "."),
      ),
      readOnlyTool(
        "search_files",
        "Find the files and lines that contain a word.",
        "text",
        "The word",
        ({ text }, ctx) => searchFiles(fence, text, ctx),
      ),
    ],
  };
}
