import { writeWhole } from "./write-whole.ts";

/**
 * Writes a file so that a kill leaves it old or new. One that exists keeps its owner, mode, ACL, attributes and links.
 * A function gets the old bytes, and the file stays locked until the new ones are written.
 * @example replaceFile("notes.txt", (old) => `${new TextDecoder().decode(old)}milk\n`)
 */
export function replaceFile(
  path: string,
  content: string | Uint8Array | ((old: Uint8Array) => string | Uint8Array),
  mode?: number,
  owner?: { uid: number; gid: number },
): void {
  writeWhole(path, content, { ...(mode !== undefined && { mode }), ...(owner && { uid: owner.uid, gid: owner.gid }) });
}
