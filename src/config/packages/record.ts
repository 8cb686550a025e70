// The list of installed packages: the user's `plugins.json`, or a project's `agent.plugins.json`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AgentError, messageOf } from "../../base/errors.ts";
import { canonicalJson, isObject, type JsonObject } from "../../base/json.ts";
import { kindOfPath } from "../../system/files.ts";
import { dataFolder } from "../../system/folders.ts";
import { findRecords, userRecord } from "../find.ts";
import { type Package, readPackage } from "./package.ts";

const FORMAT_VERSION = 1;

export const PACKAGE_NAME = /^(@[\w-][\w.-]*\/)?[A-Za-z\d][\w.-]*$/;

export interface Pin {
  /** As it was typed. A path starts from the record's folder. */
  spec: string;
  version: string;
  /** Bun's lockfile, which holds the commit or the checksum of the package and of each dependency. */
  lock: JsonObject;
}

export interface ListedPackage extends Pin {
  name: string;
  record: string;
  isProjects: boolean;
}

export function parseRecord(text: string, path: string): Record<string, Pin> {
  const refuse = (reason: string): AgentError => new AgentError("config", `${path} ${reason}`);
  let data: unknown;
  try {
    data = Bun.JSONC.parse(text);
  } catch (error) {
    throw refuse(`is no JSON: ${messageOf(error)}`);
  }
  if (isObject(data) && Number(data.v) > FORMAT_VERSION)
    throw refuse("was written by a newer agent. Upgrade this one.");
  if (!isObject(data) || !isObject(data.packages)) throw refuse("is no list of installed plugins.");
  for (const [name, pin] of Object.entries(data.packages))
    if (!PACKAGE_NAME.test(name) || !isObject(pin) || typeof pin.spec !== "string" || !isObject(pin.lock))
      throw refuse(`has a damaged entry for ${name}.`);
  return data.packages as Record<string, Pin>;
}

export const recordText = (packages: Record<string, Pin>): string =>
  `${JSON.stringify({ v: FORMAT_VERSION, packages }, null, 2)}\n`;

export const listedIn = (record: string): ListedPackage[] =>
  Object.entries(kindOfPath(record) ? parseRecord(readFileSync(record, "utf8"), record) : {}).map(([name, pin]) => ({
    ...pin,
    name,
    record,
    isProjects: record !== userRecord(),
  }));

export const listedPackages = (): ListedPackage[] => findRecords().flatMap(listedIn);

export const packagesFolder = (): string => join(dataFolder(), "plugins");

/** It is there only if a person has agreed to these very contents, for this very record. So a record needs no trust. */
export const installFolder = ({ name, record, lock }: ListedPackage): string =>
  join(
    packagesFolder(),
    `${name.replace("/", "+")}-${Bun.SHA256.hash(canonicalJson([record, lock]), "hex").slice(0, 24)}`,
  );

export const isInstalled = (listed: ListedPackage): boolean => !!kindOfPath(installFolder(listed));

/** A missing one is an error, since it may be a guard. */
export function installedPackage(listed: ListedPackage): Package {
  const { name, record } = listed;
  const folder = join(installFolder(listed), "node_modules", name);
  if (kindOfPath(folder)) return { ...readPackage(folder), name };
  const advice = "Install it with `agent plugins add`, or go without any config with --no-config.";
  throw new AgentError("config", `${record} lists ${name}, which is not installed here. ${advice}`);
}
