import { dlopen } from "bun:ffi";

export const { symbols: kernel32 } = dlopen("kernel32.dll", {
  CloseHandle: { args: ["i64"], returns: "i32" },
  CreateFileW: { args: ["ptr", "u32", "u32", "ptr", "u32", "u32", "ptr"], returns: "i64" },
  FlushConsoleInputBuffer: { args: ["i64"], returns: "i32" },
  PeekConsoleInputW: { args: ["i64", "ptr", "u32", "ptr"], returns: "i32" },
  ReadConsoleInputW: { args: ["i64", "ptr", "u32", "ptr"], returns: "i32" },
  GetConsoleMode: { args: ["i64", "ptr"], returns: "i32" },
  SetConsoleMode: { args: ["i64", "u32"], returns: "i32" },
  GetConsoleWindow: { returns: "i64" },
  OpenProcess: { args: ["u32", "i32", "u32"], returns: "i64" },
  CreateJobObjectW: { args: ["ptr", "ptr"], returns: "i64" },
  SetInformationJobObject: { args: ["i64", "i32", "ptr", "u32"], returns: "i32" },
  AssignProcessToJobObject: { args: ["i64", "i64"], returns: "i32" },
  CreateMutexW: { args: ["ptr", "i32", "ptr"], returns: "i64" },
  ReleaseMutex: { args: ["i64"], returns: "i32" },
  WaitForSingleObject: { args: ["i64", "u32"], returns: "u32" },
});

export const wide = (text: string): Buffer => Buffer.from(`${text}\0`, "utf16le");
