// The bytes that a run has replaced or removed, each file under its hash.
import { closeSync, existsSync, fsyncSync, linkSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentError } from "#plugin-api";
import { type Digest, digestOf } from "./snapshot.ts";

/** How many of the copies for one call or undo are durable. */
export const MOST_DURABLE = 20;

export class Copies {
  constructor(readonly folder: string) {}

  pathOf(name = ""): string {
    return join(this.folder, name);
  }

  has(name?: string): boolean {
    return name !== undefined && existsSync(this.pathOf(name));
  }

  /** Only a `durable` copy is waited for until it is on the disk, which takes too long for thousands. */
  keep(path: string, isDurable: boolean): Digest {
    const part = this.pathOf("part");
    const file = openSync(part, "w", 0o600);
    try {
      const digest = digestOf(path, (piece) => writeFileSync(file, piece));
      if (isDurable) fsyncSync(file);
      renameSync(part, this.pathOf(digest.hash));
      return digest;
    } catch (error) {
      rmSync(part, { force: true });
      throw error;
    } finally {
      closeSync(file);
    }
  }

  /** Gives the file one more name here. That takes the same disk, and the right to. */
  link(path: string, name: string = `link-${crypto.randomUUID()}`): string | undefined {
    try {
      linkSync(path, this.pathOf(name));
      return name;
    } catch {
      return undefined;
    }
  }

  /** Takes a copy over from the first of `others` that has it whole. */
  takeFrom(others: Copies[], hash: string): void {
    if (this.has(hash)) return;
    const source = others.find((other) => other.has(hash) && digestOf(other.pathOf(hash)).hash === hash);
    if (!source)
      throw new AgentError(
        "input",
        `The copy ${others[0]?.pathOf(hash)} is missing or damaged, so nothing was undone.`,
      );
    if (!this.link(source.pathOf(hash), hash)) this.keep(source.pathOf(hash), true);
  }
}
