import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { writePrivately } from "./files.ts";
import { cacheFolder } from "./folders.ts";

/** One object that is kept between runs, under a hash of its key. Anyone may delete it at any time. */
export class CacheFile {
  readonly #path: string;

  constructor(
    kind: string,
    key: string,
    private readonly version: number,
  ) {
    this.#path = join(cacheFolder(), kind, `${Bun.SHA256.hash(key, "hex")}.json`);
  }

  /** Gives nothing if it is missing, damaged or of another version. */
  read(): JsonObject | undefined {
    try {
      const stored = parseJson(readFileSync(this.#path, "utf8"));
      return isObject(stored) && stored.v === this.version ? stored : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: object): void {
    writePrivately(this.#path, `${JSON.stringify({ v: this.version, ...value })}\n`, "XDG_CACHE_HOME");
  }

  /** For a cache whose loss the user need not hear of. */
  tryToWrite(value: object): void {
    try {
      this.write(value);
    } catch {}
  }
}
