// The approvals that outlast a process. Each has a file of its own, so that two runs never overwrite each other's.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, isObject, objectIn, parseJson } from "../base/json.ts";
import type { Config } from "../config/schema.ts";
import type { Approvals, Listing } from "../core/tools.ts";
import { kindOfPath, writePrivately } from "../system/files.ts";
import { stateFolder } from "../system/folders.ts";

const FORMAT_VERSION = 1;

export interface Approval {
  server: string;
  tool: string;
  /** The working folder of a local server, or the origin of a remote one. */
  place: string;
  time: string;
}

const folder = (): string => join(stateFolder(), "approvals");

function readApproval(path: string): Approval | undefined {
  const stored = kindOfPath(path) === "file" && parseJson(readFileSync(path, "utf8"));
  if (!isObject(stored) || stored.v !== FORMAT_VERSION) return undefined;
  const { server, tool, place, time } = stored;
  return { server: String(server), tool: String(tool), place: String(place), time: String(time) };
}

export function storedApprovals({ mcpServers = {} }: Config): Approvals {
  /** Its name is a hash of how the server is reached and of the tool's listing, so a change to either ends the approval. */
  function pathOf({ server, definition }: Listing): string {
    const { name, command, args, cwd, url } = server;
    const key = canonicalJson([{ name, command, args, cwd, url }, objectIn(mcpServers[name]).env ?? {}, definition]);
    return join(folder(), `${Bun.SHA256.hash(key, "hex")}.json`);
  }
  return {
    has: (listing) => !!readApproval(pathOf(listing)),
    add(listing) {
      const { name, cwd, url } = listing.server;
      const place = url ? new URL(url).origin : cwd;
      const stored = { server: name, tool: listing.definition.name, place, time: new Date().toISOString() };
      writePrivately(pathOf(listing), `${JSON.stringify({ v: FORMAT_VERSION, ...stored })}\n`);
    },
  };
}

/** Every stored approval, the oldest first. */
export function listApprovals(): (Approval & { revoke(): void })[] {
  const paths = (kindOfPath(folder()) === "folder" ? readdirSync(folder()) : []).map((name) => join(folder(), name));
  return paths
    .flatMap((path) => {
      const approval = readApproval(path);
      return approval ? { ...approval, revoke: () => rmSync(path, { force: true }) } : [];
    })
    .sort((a, b) => a.time.localeCompare(b.time));
}
