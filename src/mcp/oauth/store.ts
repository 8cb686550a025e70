import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/client";
import { isObject, parseJson } from "../../base/json.ts";
import { writePrivately } from "../../system/files.ts";
import { stateFolder } from "../../system/folders.ts";

const FORMAT_VERSION = 1;

/** Both carry the SDK's `issuer`, which keeps them from being sent to another provider. */
export interface Credentials {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

/** By URL and not by name, so that another project's server of the same name gets nothing. */
const fileFor = (url: string): string =>
  join(stateFolder(), "tokens", `${Bun.SHA256.hash(new URL(url).href, "hex")}.json`);

export function loadCredentials(url: string): Credentials | undefined {
  const stored = existsSync(fileFor(url)) ? parseJson(readFileSync(fileFor(url), "utf8")) : undefined;
  return isObject(stored) && stored.v === FORMAT_VERSION ? (stored as Credentials) : undefined;
}

export function saveCredentials(url: string, { client, tokens }: Credentials): void {
  writePrivately(fileFor(url), `${JSON.stringify({ v: FORMAT_VERSION, client, tokens })}\n`);
}

/** Gives whether there were any. */
export function forgetCredentials(url: string): boolean {
  const existed = existsSync(fileFor(url));
  rmSync(fileFor(url), { force: true });
  return existed;
}
