import { AgentError, messageOf } from "../../base/errors.ts";
import { suggestion } from "../../base/text.ts";
import type { Attachment, Input } from "../../core/messages.ts";
import type { McpServer } from "../../mcp/server.ts";
import type { CommandLine } from "../command-line.ts";

/** A URI does not say whose it is. The server that lists it is tried first, then the others. */
export async function readResource(servers: McpServer[], uri: string): Promise<Attachment> {
  const lists = await Promise.all(servers.map((server) => server.resources().catch(() => [])));
  const owners = servers.filter((_server, index) => lists[index]?.some((resource) => resource.uri === uri));
  const reasons: string[] = [];
  for (const server of owners.length > 0 ? owners : servers) {
    const contents = await server
      .readResource(uri)
      .catch((error) => void reasons.push(`\n${server.info.name}: ${messageOf(error)}`));
    if (contents) return { name: uri, text: contents.text, images: contents.images };
  }
  const nearest = suggestion(
    uri,
    lists.flat().map((resource) => resource.uri),
  );
  throw new AgentError("input", `No server gave the resource ${uri}.${nearest}${reasons.join("")}`);
}

export async function getPrompt(
  servers: McpServer[],
  wanted: string,
  args: Record<string, string>,
): Promise<Omit<Attachment, "name">> {
  const lists = await Promise.all(
    servers.map(async (server) => (await server.prompts()).map((prompt) => ({ server, ...prompt }))),
  );
  const [prompt, rival] = lists
    .flat()
    .filter(({ server, name }) => wanted === name || wanted === `${server.info.name}/${name}`);
  if (!prompt) {
    const names = lists.flat().map(({ name }) => name);
    throw new AgentError(
      "usage",
      `No server has the prompt ${wanted}.${suggestion(wanted, names)} Known prompts: ${names.join(", ") || "none"}.`,
    );
  }
  if (rival)
    throw new AgentError(
      "usage",
      `Two servers have that prompt. Name one, as in ${prompt.server.info.name}/${wanted}.`,
    );
  const names = prompt.arguments?.map(({ name }) => name) ?? [];
  const unknown = Object.keys(args).find((name) => !names.includes(name));
  if (unknown)
    throw new AgentError(
      "usage",
      `The prompt ${wanted} has no argument ${unknown}. It has: ${names.join(", ") || "none"}.`,
    );
  const missing = prompt.arguments?.find(({ name, required }) => required && !(name in args));
  if (missing) throw new AgentError("usage", `The prompt ${wanted} needs ${missing.name}=VALUE.`);
  return prompt.server.getPrompt(prompt.name, args).catch((error) => {
    throw new AgentError(
      "input",
      `The server "${prompt.server.info.name}" did not give the prompt: ${messageOf(error)}`,
    );
  });
}

/** Adds what `--resource` and `--use-prompt` name. */
export async function withServerInput(
  line: CommandLine,
  servers: McpServer[],
  input: Input,
  args: Record<string, string>,
): Promise<Input> {
  const attachments = [
    ...(await Promise.all(line.list("resource").map((uri) => readResource(servers, uri)))),
    ...input.attachments,
  ];
  const name = line.text("use-prompt");
  if (name === undefined) return { ...input, attachments };
  const { text, images } = await getPrompt(servers, name, args);
  return {
    prompt: `${text}\n\n${input.prompt}`.trim(),
    attachments: images ? [...attachments, { name, text: "", images }] : attachments,
  };
}
