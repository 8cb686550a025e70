import { realpathSync } from "node:fs";
import { kernel32, wide } from "./kernel32.ts";

const WAIT_TIMEOUT = 258;

/** A lock on the file itself would also keep its readers out, so this takes a mutex that is named after it. */
export function lockPath(path: string): boolean {
  const name = `agent-${Bun.SHA256.hash(realpathSync(path).toLowerCase(), "hex")}`;
  return kernel32.WaitForSingleObject(kernel32.CreateMutexW(null, 0, wide(name)), 0) !== WAIT_TIMEOUT;
}
