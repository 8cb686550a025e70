import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import declarations from "#declarations" with { type: "text" };
import { AgentError } from "../../base/errors.ts";
import { systemReason } from "../../system/files.ts";
import { DECLARATIONS_FILE } from "./config-text.ts";
import { projectTypes, TSCONFIG } from "./types.ts";

export function write(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw new AgentError("config", `Cannot write ${path}: ${systemReason(error)}.`);
  }
}

/** Renews the declarations, and gives the folder a tsconfig.json if it has no settings for a checker. */
export function writeTypes(folder = "."): void {
  write(join(folder, DECLARATIONS_FILE), projectTypes(declarations));
  if (!["tsconfig.json", "jsconfig.json"].some((name) => existsSync(join(folder, name))))
    write(join(folder, "tsconfig.json"), `${JSON.stringify(TSCONFIG, null, 2)}\n`);
}
