import { dlopen } from "bun:ffi";

const IS_MAC = process.platform === "darwin";
const TCIFLUSH = IS_MAC ? 1 : 0;
const LOCK_SH = 1;
const LOCK_EX = 2;
const LOCK_NB = 4;

// musl answers to glibc's name too.
const { symbols: libc } = dlopen(IS_MAC ? "libSystem.B.dylib" : "libc.so.6", {
  tcflush: { args: ["i32", "i32"], returns: "i32" },
  tcgetpgrp: { args: ["i32"], returns: "i32" },
  getpgrp: { returns: "i32" },
  flock: { args: ["i32", "i32"], returns: "i32" },
});

/** Also drops a line that has not been ended, which no read can reach. */
export const discardTypedInput = (terminal: number): void => void libc.tcflush(terminal, TCIFLUSH);

export const isInForeground = (terminal: number): boolean => libc.tcgetpgrp(terminal) === libc.getpgrp();

export const lockDescriptor = (file: number, isShared: boolean): boolean =>
  libc.flock(file, (isShared ? LOCK_SH : LOCK_EX) | LOCK_NB) === 0;
