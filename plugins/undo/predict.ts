// What can be told of a call's undo before it is approved.
import { accessSync, constants, mkdirSync } from "node:fs";
import { systemReason } from "#plugin-api";
import { filesToCopy, MOST_FILES, MOST_MIB, named } from "./checkpoint.ts";
import { scan } from "./scan.ts";
import type { Scope } from "./scope.ts";
import { storeFolder } from "./store.ts";

/** `obstacle` is why a file that the call is to change can get no copy. `warning` tells of one that it may change. */
export function predictUndo({ roots, kind }: Scope): { obstacle?: string; warning?: string } {
  const entries = scan(roots.filter(({ rank }) => rank === "required" || rank === "named"));
  const copied = filesToCopy(entries);
  const left = [...entries].filter(
    ([path, { snapshot, isUnlisted }]) => isUnlisted || (snapshot.kind === "file" && !copied.has(path)),
  );
  const limit = `over ${MOST_MIB} MiB or ${MOST_FILES} files`;
  try {
    mkdirSync(storeFolder(), { recursive: true, mode: 0o700 });
    accessSync(storeFolder(), constants.W_OK);
    for (const path of copied) if (entries.get(path)?.rank === "required") accessSync(path, constants.R_OK);
  } catch (error) {
    const reason = systemReason(error);
    return (kind !== "open" && entries.size > 0) || roots.some(({ rank }) => rank === "required")
      ? { obstacle: reason }
      : { warning: `The run cannot be noted for agent undo: ${reason}.` };
  }
  if (left.some(([, { rank }]) => rank === "required")) return { obstacle: `it takes in ${limit}` };
  if (left.length === 0) return {};
  const paths = named(
    left.map(([path]) => path),
    "path",
  );
  return {
    warning: `The call takes in ${limit}, so no copy is kept of ${paths}. A move can be undone, but no other change.`,
  };
}
