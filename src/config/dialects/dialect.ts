import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, objectIn } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { readDataFile } from "../data-file.ts";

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

/** What those of the files hold that exist. One that cannot be read is an error, since it may hold a restriction. */
export const readSettings = (paths: string[]): Promise<JsonObject[]> =>
  Promise.all([...new Set(paths)].filter(kindOfPath).map(async (path) => objectIn(await readDataFile(path))));

/** The files of one type in a folder that need not exist. */
export const filesIn = (folder: string, extension: string): string[] =>
  (kindOfPath(folder) === "folder" ? readdirSync(folder).sort() : [])
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name));

/** Some files are nothing but a table of servers. */
export const isServerTable = (data: JsonObject): boolean =>
  Object.values(data).some((entry) => ["command", "url"].some((key) => typeof objectIn(entry)[key] === "string"));

export const serversIn = ({ $schema: _schema, ...data }: JsonObject): unknown =>
  data.mcpServers ?? (isServerTable(data) ? data : undefined);
