import { checkOptions, type LocalTool, type Plugin } from "#plugin-api";
import { whyTooWide } from "../guards/wide-roots.ts";
import { deleteFile, editFile, moveFile, writeFile } from "./files/changes.ts";
import { Fence } from "./files/fence.ts";
import { listFiles, readFile, searchFiles } from "./files/operations.ts";

export interface FilesOptions {
  /** Relative to the config's folder, which is the default. */
  dirs?: string[];
  /** Also show dotfiles and key files. */
  hidden?: boolean;
  /** Also offer tools that edit, create, move and delete. */
  write?: boolean;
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

function changingTool(name: string, description: string, keys: string[], run: LocalTool["run"]): LocalTool {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
  const annotations = { readOnlyHint: false, openWorldHint: false };
  return { name, description, inputSchema: { type: "object", properties, required: keys }, annotations, run };
}

/**
 * Tools to list, read and search, and with `write` to change files, held inside some folders. `--dir` turns it on.
 * @example files({ dirs: ["./notes"] })
 */
export function files(options: FilesOptions = {}): Plugin {
  checkOptions("files", options, { dirs: "list", hidden: "boolean", write: "boolean" });
  const { dirs = ["."], hidden = false, write = false } = options;
  let fence: Fence;
  let uncheckedRoots: string[] = [];
  const folders: string[] = [];
  const changing = [
    changingTool(
      "edit_file",
      "Change, add or remove something in the text of a file.",
      ["path", "old_text", "new_text"],
      (args) => editFile(fence, args.path, args.old_text, args.new_text),
    ),
    changingTool("write_file", "Create a file, or replace all of one.", ["path", "content"], ({ path, content }) =>
      writeFile(fence, path, content),
    ),
    changingTool(
      "move_file",
      "Give a whole file or folder another name or place.",
      ["source", "destination"],
      ({ source, destination }) => moveFile(fence, source, destination),
    ),
    changingTool("delete_file", "Delete a whole file, or an empty folder.", ["path"], ({ path }) =>
      deleteFile(fence, path),
    ),
  ];

  return {
    name: "files",

    setup({ resolve }) {
      fence = Fence.around(dirs.map(resolve), hidden);
      uncheckedRoots = [...fence.roots];
      folders.splice(0, folders.length, ...fence.roots);
    },

    onInput(_input, ctx) {
      for (const root of uncheckedRoots.splice(0)) {
        const reach = whyTooWide(root);
        if (reach) ctx.notice(`The file tools are handed ${root}: ${reach}. Give them a narrower folder.`, "wide_root");
      }
    },

    tools: [
      readOnlyTool("read_file", "Read the text of a file.", "path", "The file's relative path", ({ path }, ctx) =>
        readFile(fence, path, ctx),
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
      ...(write ? changing : []),
    ].map((tool) => ({ ...tool, folders })),
  };
}
