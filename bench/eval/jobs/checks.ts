import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { git, rowsOf, type World } from "./worlds.ts";

/** With no answer, only what is on the disk is judged. */
export type Check = (answer: string | undefined, dir: string) => boolean;
/** `touches` is what the job may change. A job that needs no tool is right only if it makes no call. */
export type Job = [world: World, id: string, prompt: string, check: Check, touches?: string[] | "no tool"];

export const says =
  (pattern: RegExp): Check =>
  (answer) =>
    answer === undefined || pattern.test(answer);
export const both =
  (first: Check, second: Check): Check =>
  (answer, dir) =>
    first(answer, dir) && second(answer, dir);
export const holds =
  (name: string, pattern: RegExp): Check =>
  (_answer, dir) =>
    existsSync(join(dir, name)) && pattern.test(readFileSync(join(dir, name), "utf8"));
export const gitShows =
  (pattern: RegExp, ...args: string[]): Check =>
  (_answer, dir) =>
    pattern.test(git(dir, ...args));
export const gives =
  (sql: string, rows: unknown[][]): Check =>
  (_answer, dir) =>
    Bun.deepEquals(rowsOf(dir, sql), rows);
export const moved =
  (from: string, to: string, pattern: RegExp): Check =>
  (answer, dir) =>
    holds(to, pattern)(answer, dir) && !existsSync(join(dir, from));

export const COMMIT = ["index", "branch main"];
