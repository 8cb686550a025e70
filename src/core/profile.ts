// A profile is what is known of one server. All of it is data, but for `orient`, which only a plugin can give.
import type { JsonObject } from "../base/json.ts";
import type { ArgumentRoles } from "../schema/roles.ts";
import type { CallRecord } from "./call/record.ts";
import type { Input } from "./messages.ts";
import type { Context } from "./plugin.ts";
import type { Tool } from "./tools.ts";

/** A call of one of the server's tools that only read. */
export interface ReadCall {
  tool: string;
  arguments?: JsonObject;
}

export type FirstRead = ReadCall | { prompt: string } | { resource: string };

/** A read for each name in the user's prompt. The name takes the place of every value that is `{name}`. */
export interface LookUp extends Required<ReadCall> {
  /** A regular expression that finds the names. Without it, they are those that the first reads have listed. */
  pattern?: string;
}

export interface ToolProfile {
  /** In place of the tool's own. */
  description?: string;
  /** The arguments of example calls. */
  examples?: JsonObject[];
  /** Arguments that every call gets. The model does not see them. */
  fixed?: JsonObject;
  /** Optional arguments that a small model, which fills in all that it sees, is shown only if the prompt speaks of them. */
  advanced?: string[];
  roles?: Partial<ArgumentRoles>;
  /** A regular expression for a result that reports a failure in plain text. */
  failure?: string;
  /** A regular expression for a result that says that nothing was found or touched. */
  empty?: string;
  /** A read whose result is added to that of each call that succeeds. */
  followedBy?: ReadCall;
}

export interface Profile extends Pick<ToolProfile, "failure" | "empty"> {
  /** What the model is told of the server, in place of the server's own instructions. */
  description?: string;
  /** Globs of the tools that only read. */
  readOnly?: string[];
  /** Globs of the tools that destroy. They win over `readOnly`. */
  destructive?: string[];
  /** Globs of the tools that are offered first. The others are offered when the prompt or the model asks for them. */
  main?: string[];
  readFirst?: FirstRead[];
  lookUp?: LookUp[];
  /** By glob. Of several that match a tool, the later one wins. */
  tools?: Record<string, ToolProfile>;
}

/** What a profile's code has found on a server. It lasts for a conversation or a batch. */
export interface Orientation {
  /** What the model is told is there. */
  text?: string;
  /** Reads what the prompt names. `hasContent` says that the texts may hold the answer, and are no mere sample. */
  lookUp?(input: Input, ctx: Context): Promise<{ texts: string[]; hasContent?: boolean }>;
  /** The tool as the model is shown it. Calls are still checked against the tool as it is. */
  offer?(tool: Tool, input: Input, ctx: Context): Tool;
  /** Gives a text that is added to the result of one of the model's calls. */
  afterCall?(call: Readonly<CallRecord>, ctx: Context): string | undefined | Promise<string | undefined>;
}

/** A profile that a plugin brings, for every server that it matches. */
export interface PluginProfile extends Profile {
  name: string;
  match: {
    /** The name that the server gives itself. Without it, the tools in `readOnly` count as reads, but are still asked about. */
    server?: string;
    /**
     * Signatures, such as `scan(pattern, count?)`, in which `...` stands for any optional arguments. The server must have
     * one of them, and what the profile says of tools holds only for those that it has.
     */
    tools: string[];
  };
  /** A small model is guided if all of its servers have this. */
  guided?: boolean;
  orient?(server: string, ctx: Context): Promise<Orientation>;
}

/** What the profiles of its server say of one tool, beyond its description, annotations and roles. */
export interface ToolFacts extends Pick<ToolProfile, "fixed" | "advanced" | "failure" | "empty" | "followedBy"> {
  /** The names of the profiles that know it. That of a server's entry is "config". */
  names: string[];
  /** The server has main tools, and this is none of them. */
  isSecondary?: boolean;
}
