import type { JsonObject } from "../../core/json.ts";

/** A file that is being read. */
export interface Reading {
  path: string;
  /** Tells the user of something that is not done as the file says. */
  warn(message: string): void;
}

/** Another program's config format. */
export interface Dialect {
  name: string;
  recognises(data: JsonObject, path: string): boolean;
  /** The folder that its relative paths start from. */
  folderOf(path: string): string;
  /** Gives our own form, which is checked afterwards. */
  read(data: JsonObject, reading: Reading): JsonObject | Promise<JsonObject>;
}

export const textsIn = (value: unknown): string[] | undefined =>
  value == null ? undefined : [value].flat().map(String);
