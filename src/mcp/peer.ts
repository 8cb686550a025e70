import type { ElicitResult, Transport } from "@modelcontextprotocol/client";
import { name, version } from "../../package.json";
import type { JsonObject } from "../base/json.ts";

/** The SDK's own deadline fires at once when it is infinite. Ours come through the signal. */
export const NO_DEADLINE_MS = 2 ** 31 - 1;

export const IDENTITY = { name, version };

export const CLIENT_OPTIONS = {
  // No roots: they would replace the folders that the user gave a server.
  capabilities: { elicitation: { form: { applyDefaults: true } } },
  // Never used, and the default one costs a set-up of Ajv.
  jsonSchemaValidator: {
    getValidator: () => (data: unknown) => ({ valid: true, data, errorMessage: undefined }) as never,
  },
};

export interface PeerHooks {
  onClose(): void;
  onToolsChanged(): void;
  elicit(message: string, schema: JsonObject): Promise<ElicitResult>;
}

export interface SendOptions {
  timeout: number;
  signal: AbortSignal;
  onprogress?(progress: { progress: number; total?: number; message?: string }): void;
}

/** A server wants a login. */
export class Unauthorized extends Error {}

/** The client of one generation of the SDK. Its errors are `Unauthorized`, or have the `code` of JSON-RPC, of HTTP or of the network. */
export interface Peer {
  connect(transport: Transport): Promise<void>;
  request(method: string, params: JsonObject, options: SendOptions): Promise<JsonObject>;
  getServerVersion(): { name: string } | undefined;
  getInstructions(): string | undefined;
  getServerCapabilities(): JsonObject | undefined;
}

export type MakePeer = (hooks: PeerHooks, isModern: boolean) => Peer;
