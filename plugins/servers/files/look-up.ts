// Left alone, a small model imagines what a file holds, or searches for junk. So what the prompt names is read for it.
import { type Attachment, type Context, counted, fileReaders, type Input, rank, shorten } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { fileNamesIn } from "../../lib/named.ts";
import { FileReader, isPlainFile, MOST_BYTES } from "./reader.ts";
import type { Tree } from "./tree.ts";

const MOST_FILES = 12;
const SEARCHED = { files: 300, bytesEach: 200_000, tokens: 400 };
const BEST_LINES = 3;
const LONGEST_LINE = 160;

const whole = ({ name, text, date }: Attachment): string =>
  `${name} (${date ? `modified ${date}, ` : ""}already read):\n${text.trimEnd()}`;

const searchable = (paths: string[], sizes: number[]): string[] =>
  paths.filter((_, at) => Number(sizes[at]) <= SEARCHED.bytesEach);

/** For a change to a long file, a small model would first read all of it, for minutes. */
async function bestLines(
  fileReader: FileReader,
  paths: string[],
  prompt: string,
  { signal }: Context,
): Promise<string[]> {
  const texts: string[] = [];
  for (const { name, text } of await fileReader.read(searchable(paths, await fileReader.sizesOf(paths)))) {
    const best = (await rank(text.split("\n"), String, prompt.replaceAll(name, ""), signal)).slice(0, BEST_LINES);
    const lines = best.flatMap(({ item, score }) => (score > 0 ? shorten(item.trim(), LONGEST_LINE) : []));
    if (lines.length > 0)
      texts.push(`${name} (already read; it is long, and these lines match best):\n${lines.join("\n")}`);
  }
  return texts;
}

/** A small folder is read whole, and a large one is searched, if `maySearch`. */
async function fromFolders(
  fileReader: FileReader,
  folders: string[],
  prompt: string,
  maySearch: boolean,
  ctx: Context,
): Promise<string[]> {
  const dates = await fileReader.datedAmong(await fileReader.filesIn(folders), folders);
  const paths = [...dates.keys()].slice(0, SEARCHED.files);
  const read = async (paths: string[]): Promise<Attachment[]> =>
    (await fileReader.read(paths)).map((file) => ({ ...file, date: dates.get(file.name) ?? undefined }));
  const sizes = await fileReader.sizesOf(paths);
  if (paths.length <= MOST_FILES && sizes.reduce((sum, size) => sum + size, 0) <= MOST_BYTES)
    return (await read(paths)).map(whole);
  const attachments = maySearch ? await read(searchable(paths, sizes)) : [];
  const best =
    attachments.length > 0 && (await ctx.read({ prompt, attachments, maxTokens: SEARCHED.tokens }, "search"));
  if (!best) return [];
  const searched = counted(attachments.length, "file");
  ctx.notice(`Searched ${searched}, and showed the model the passages that best match the prompt.`, "read_first");
  return [`Of ${searched}, these passages match best:\n${best.text}`];
}

export async function fromTree(tree: Tree, { prompt, attachments }: Input, ctx: Context): Promise<string[]> {
  const reader = fileReaders(ctx.tools).find(
    (tool) => tool.server === tree.lister.server && requiredOf(tool).length === 1 && ctx.runsAtOnce(tool),
  );
  if (!reader) return [];
  const fileReader = new FileReader(tree, reader, ctx);
  const namedFiles = (): string[] => fileReader.namedIn(prompt).filter((path) => !path.endsWith("/"));
  if (fileNamesIn(prompt).length > namedFiles().length) await fileReader.filesIn([""]);
  const named = namedFiles();
  if (named.length > 0) {
    const files = await fileReader.readShort(named);
    // Shown only an index, a model gives the name in it for the answer.
    const leads = ctx.need === "look" ? fileReader.namedIn(files.map(({ text }) => text).join("\n")) : [];
    const more = await fileReader.readShort(leads.filter((path) => isPlainFile(path) && !named.includes(path)));
    const long = ctx.need === "change" ? named.filter((path) => !files.some(({ name }) => name === path)) : [];
    return [...[...files, ...more].map(whole), ...(await bestLines(fileReader, long, prompt, ctx))];
  }
  // A larger model finds its way by itself, and must not pay for a folder that nobody has named.
  const isLed = ctx.toolMode === "guided" || !!reader.folders;
  const folders = fileReader.namedIn(prompt);
  if (folders.length === 0 && isLed && attachments.length === 0 && ctx.line === undefined) folders.push("");
  return folders.length > 0 ? fromFolders(fileReader, folders, prompt, isLed && ctx.need !== "change", ctx) : [];
}
