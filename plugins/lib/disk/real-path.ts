// biome-ignore lint/style/noRestrictedImports: This is its one use.
import { existsSync, realpathSync } from "node:fs";

/** An open file that was deleted stays under /dev/fd with no name, so the tries must end. */
const MOST_TRIES = 100;

/**
 * Use this instead of Bun's `realpath`. That opens the file and then asks for its name, so it fails with ENOENT if a
 * new file is renamed over it in between, which is how files are saved.
 */
export function realPath(path: string): string {
  for (let tries = 1; ; tries++) {
    try {
      return realpathSync.native(path);
    } catch (error) {
      if (tries === MOST_TRIES || !existsSync(path)) throw error;
    }
  }
}
