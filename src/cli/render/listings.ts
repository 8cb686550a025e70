import type { HostRuntime } from "../../agent/host.ts";
import { counted, jsonLine, oneLine, shorten, summarizeArguments, visible } from "../../base/text.ts";
import { pluginOrigins } from "../../config/plugins.ts";
import { mayGate, predictApproval } from "../../core/call/predict.ts";
import type { Message } from "../../core/messages.ts";
import type { Verdict } from "../../core/plugin.ts";
import type { Toolbox } from "../../core/toolbox.ts";
import type { Tool } from "../../core/tools.ts";
import type { McpServer } from "../../mcp/server.ts";
import { describeSchema, lowerParameters } from "../../schema/lower.ts";
import { normalizeArguments } from "../../schema/normalize.ts";
import type { CommandLine } from "../command-line.ts";
import type { Shell } from "../shell.ts";
import { wrap } from "./wrap.ts";

/** Things as JSON lines, and as text. */
export interface Printout {
  items: object[];
  text: string;
}

const APPROVALS = { allow: "runs unasked", ask: "asks first", deny: "denied", check: "runs unless a plugin objects" };

/** Prints a listing in the form asked for. That it is empty is said on stderr. */
export function print(
  { stdout, log }: Shell,
  line: CommandLine,
  items: object[],
  text: string,
  whenEmpty: string,
): void {
  log.waitFor();
  if (items.length === 0) log.line("info", "note", whenEmpty);
  else stdout.write(line.has("json") ? items.map(jsonLine).join("") : `${wrap(visible(text), stdout)}\n`);
}

function describeArguments({ inputSchema }: Tool): string[] {
  const { properties = {}, required } = normalizeArguments(inputSchema);
  return Object.entries(properties).map(([name, normal]) => {
    const type =
      normal.enum?.join("|") ?? ((normal.anyOf ?? [normal]).flatMap(({ types }) => types).join("|") || "any");
    return `    ${name}${required.includes(name) ? "" : "?"}: ${type}  ${shorten(oneLine(describeSchema(normal)), 160)}`.trimEnd();
  });
}

function describeProfiles({ offered, profiles }: Toolbox): string[] {
  return [...Map.groupBy(offered, ({ server }) => server)].flatMap(([server, tools]) => {
    const names = [...new Set(profiles.get(server)?.map(({ name }) => name))];
    const said = names.map((name) => (name === "config" ? "the profile in its entry" : `the profile ${name}`));
    const main = tools.flatMap(({ tool, profile }) => (profile?.isSecondary === false ? tool : []));
    const offer = main.length > 0 ? ` These are offered first: ${main.join(", ")}.` : "";
    return said.length > 0 ? `${server} has ${said.join(" and ")}.${offer}` : [];
  });
}

/** A config's plugin that can stop a call is taken to judge each one, unless its `predictApproval` says otherwise. */
function approvalOf(runtime: HostRuntime, tool: Tool): { approval: Verdict; checkedBy?: string[] } {
  const approval = predictApproval(runtime, tool);
  const checkers = runtime.plugins.filter((plugin) =>
    plugin.predictApproval ? plugin.predictApproval(tool) === "check" : pluginOrigins.has(plugin) && mayGate(plugin),
  );
  if (approval === "deny" || checkers.length === 0) return { approval };
  return { approval: approval === "allow" ? "check" : approval, checkedBy: checkers.map(({ name }) => name) };
}

export function listTools(runtime: HostRuntime, isBrief = false): Printout {
  const { toolbox, meter } = runtime;
  const items = toolbox.offered.map((tool) => {
    return {
      ...tool,
      ...approvalOf(runtime, tool),
      tokens: meter.tool(tool),
      loweredSchema: lowerParameters(tool.inputSchema),
    };
  });
  const blocks = items.map((tool) => {
    const checkers = tool.checkedBy ? `, checked by ${tool.checkedBy.join(" and ")}` : "";
    const head = `${tool.server}/${tool.tool}  (${APPROVALS[tool.approval]}${checkers}, about ${tool.tokens} tokens)`;
    return isBrief
      ? head
      : [head, `  ${shorten(oneLine(tool.description), 240)}`, ...describeArguments(tool), ""].join("\n");
  });
  const total = `${counted(items.length, "tool")}, about ${meter.request([], toolbox.offered)} tokens in all`;
  return { items, text: [...blocks, ...describeProfiles(toolbox), total].join("\n") };
}

async function fromEach<T>(
  servers: McpServer[],
  list: (server: McpServer) => Promise<T[]>,
): Promise<(T & { server: string })[]> {
  const lists = servers.map(async (server) =>
    (await list(server)).map((item) => ({ server: server.info.name, ...item })),
  );
  return (await Promise.all(lists)).flat();
}

export async function listResources({ sources }: HostRuntime): Promise<Printout> {
  const items = await fromEach(sources, (server) => server.resources());
  return {
    items,
    text: items
      .map(({ server, uri, name, description }) => `${uri}\n  ${server}: ${oneLine(description ?? name)}`)
      .join("\n"),
  };
}

export async function listPrompts({ sources }: HostRuntime): Promise<Printout> {
  const items = await fromEach(sources, (server) => server.prompts());
  const blocks = items.map(({ server, name, description, arguments: args }) => {
    const usage = (args ?? []).map(({ name, required }) => (required ? ` ${name}=...` : ` [${name}=...]`)).join("");
    return `${server}/${name}${usage}\n  ${oneLine(description)}`;
  });
  return { items, text: blocks.join("\n") };
}

export function describeMessages(messages: Message[]): string {
  const blocks = messages.map((message) => {
    if (message.role === "tool") return `  ${message.name} gave: ${shorten(oneLine(message.text), 200)}`;
    const calls = message.role === "assistant" ? (message.calls ?? []) : [];
    const lines = calls.map(({ name, arguments: args }) => `  calls ${name} ${summarizeArguments(args)}`);
    return [...(message.text ? [`${message.role}: ${message.text}`] : []), ...lines].join("\n");
  });
  return blocks.join("\n");
}
