import { basename } from "node:path/posix";
import { type Attachment, type Context, type Tool, tellingDates } from "#plugin-api";
import { isPrivateName, localPathsOf, statsOf } from "../../lib/local-files.ts";
import { isNamedIn } from "../../lib/named.ts";
import { tryCall } from "../../lib/reads.ts";
import { open, type Tree } from "./tree.ts";

/** Of all the files that are shown whole. */
export const MOST_BYTES = 2000;
const MOST_FOLDERS = 30;

/** A key file is read only where the prompt names it. */
export const isPlainFile = (path: string): boolean => !path.endsWith("/") && !isPrivateName(basename(path));

/** Reads one server's files with its own tool, through the gates. */
export class FileReader {
  #bytesLeft = MOST_BYTES;

  constructor(
    private readonly tree: Tree,
    private readonly reader: Tool,
    private readonly ctx: Context,
  ) {}

  namedIn(text: string): string[] {
    const isNamed = (path: string): boolean =>
      isNamedIn(text, path.replace(/\/$/, "")) || isNamedIn(text, basename(path));
    return [...this.tree.paths].filter(isNamed);
  }

  /** Lists the folders at or below these, as far as the limit allows, and gives their files. */
  async filesIn(folders: string[]): Promise<string[]> {
    const isInside = (path: string): boolean => folders.some((top) => path.startsWith(top));
    for (let left = MOST_FOLDERS; left > 0; left--) {
      const next = [...this.tree.unlisted].find(isInside);
      if (!next) break;
      await open(this.tree, next, this.ctx);
    }
    return [...this.tree.paths].filter((path) => isPlainFile(path) && isInside(path));
  }

  /** Those of the files that .gitignore does not name, each with its date where the dates differ. */
  async datedAmong(paths: string[], folders: string[]): Promise<Map<string, string | undefined>> {
    const local = (path: string): string | undefined => localPathsOf(this.reader.server, path, this.ctx).find(statsOf);
    const look = async (): Promise<string> => {
      const { ignoredBelow } = await import("../../lib/ignored-files.ts");
      const rules = folders.map((folder) => ({
        folder,
        isIgnored: ignoredBelow(local(folder || ".") ?? this.ctx.cwd),
      }));
      const isIgnored = (path: string, file = local(path)): boolean =>
        !!file && !!rules.find(({ folder }) => path.startsWith(folder))?.isIgnored(file, false);
      const kept = paths.filter((path) => !isIgnored(path));
      const dates = tellingDates(kept.map((path) => statsOf(local(path) ?? "")?.mtimeMs ?? Number.NaN));
      return JSON.stringify(kept.map((path, at) => [path, dates[at]]));
    };
    return new Map(JSON.parse(await this.ctx.recorded("dates", look)));
  }

  /** A file that is not on this disk has no size, and is never read, since it may be huge. */
  async sizesOf(paths: string[]): Promise<number[]> {
    const sizeOf = (path: string): string =>
      String(localPathsOf(this.reader.server, path, this.ctx).map(statsOf).find(Boolean)?.size);
    return paths.length > 0
      ? (await this.ctx.recorded("size", () => paths.map(sizeOf).join())).split(",").map(Number)
      : [];
  }

  async read(paths: string[]): Promise<Attachment[]> {
    const files: Attachment[] = [];
    for (const name of paths) {
      const text = await tryCall(this.reader, { [this.reader.roles.places[0] ?? ""]: name }, this.ctx);
      if (text !== undefined && !/[\0\ufffd]/.test(text)) files.push({ name, text });
    }
    return files;
  }

  /** Those of the files for which there is still room. */
  async readShort(paths: string[]): Promise<Attachment[]> {
    const short: string[] = [];
    for (const [at, size] of (await this.sizesOf(paths)).entries()) {
      if (!(size <= this.#bytesLeft)) continue;
      this.#bytesLeft -= size;
      short.push(paths[at] as string);
    }
    return this.read(short);
  }
}
