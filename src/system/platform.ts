// What differs between POSIX and Windows. Each side opens its system library as it loads, so each is required late.
import { closeSync, openSync } from "node:fs";

export const IS_WINDOWS = process.platform === "win32";

/** The terminal itself, which is there even when stdin is a pipe. */
export interface TerminalDevice extends Disposable {
  /** A descriptor to write to it. */
  readonly output: number;
  /** False for a background job, which would be stopped if it read. */
  readonly isOurs: boolean;
  discardTyped(): void;
  /** Raw, every key comes as it is pressed, and none is echoed. Otherwise whole lines come. */
  setRaw(isRaw: boolean): void;
  /** Gives nothing if no input is waiting, and no bytes at its end. */
  readAvailable(): Uint8Array | undefined;
}

/** A process and all that it started. Whatever is left of it is killed when this process ends. */
export interface ProcessTree {
  /** Gives whether anything was there to take it. Signal 0 only looks. */
  signal(signal: "SIGTERM" | 0): boolean;
  kill(): void;
}

/** Throws if there is none. */
export function openTerminalDevice(): TerminalDevice {
  if (IS_WINDOWS) return new (require("./windows/console.ts") as typeof import("./windows/console.ts")).Console();
  return new (require("./posix/tty.ts") as typeof import("./posix/tty.ts")).Tty();
}

/** Spawn options that keep a terminal's Ctrl-C from a child. Detached on Windows, `npx.cmd` would open a window. */
export const APART = { detached: !IS_WINDOWS, windowsHide: true };

/** For a process that was spawned `APART`. `marker` is a `NAME=value` in its environment alone. */
export function processTreeOf(pid: number, marker: string): ProcessTree {
  if (IS_WINDOWS) return new (require("./windows/job.ts") as typeof import("./windows/job.ts")).Job(pid);
  const { ProcessGroup } = require("./posix/process-group.ts") as typeof import("./posix/process-group.ts");
  return new ProcessGroup(pid, marker);
}

/** An open file. Disposing of it closes the file and ends the lock. */
export interface FileLock extends Disposable {
  readonly file: number;
}

/**
 * Opens a file and locks it, or gives nothing if another holds the lock. It ends with this process, so a kill leaves none
 * behind. A file that has to be made is private. Windows has no shared locks.
 */
export function tryLock(path: string, flags: string, isShared = false): FileLock | undefined {
  using stack = new DisposableStack();
  const file = stack.adopt(openSync(path, flags, 0o600), closeSync);
  if (!IS_WINDOWS) {
    if (!(require("./posix/libc.ts") as typeof import("./posix/libc.ts")).lockDescriptor(file, isShared))
      return undefined;
  } else if (!isShared) {
    const release = (require("./windows/mutex.ts") as typeof import("./windows/mutex.ts")).lockPath(path);
    if (!release) return undefined;
    stack.defer(release);
  }
  return Object.assign(stack.move(), { file });
}
