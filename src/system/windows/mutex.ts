import { realPath } from "../../../plugins/lib/disk/real-path.ts";
import { kernel32, wide } from "./kernel32.ts";

const WAIT_TIMEOUT = 258;

/** Windows lets a thread take its own mutex again. */
const held = new Set<string>();

/** A lock on the file itself would also keep its readers out, so this takes a mutex that is named after it. Gives its release. */
export function lockPath(path: string): (() => void) | undefined {
  const name = `agent-${Bun.SHA256.hash(realPath(path).toLowerCase(), "hex")}`;
  const mutex = kernel32.CreateMutexW(null, 0, wide(name));
  if (held.has(name) || kernel32.WaitForSingleObject(mutex, 0) === WAIT_TIMEOUT)
    return void kernel32.CloseHandle(mutex);
  held.add(name);
  return () => {
    held.delete(name);
    kernel32.ReleaseMutex(mutex);
    kernel32.CloseHandle(mutex);
  };
}
