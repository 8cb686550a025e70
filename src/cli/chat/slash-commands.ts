import { undoCommand } from "../../../plugins/undo/index.ts";
import type { Host, HostRuntime } from "../../agent/host.ts";
import type { Dialogue } from "../../agent/sessions/dialogue.ts";
import type { RunSettings } from "../../agent/settings.ts";
import { AgentError } from "../../base/errors.ts";
import { counted, suggestion } from "../../base/text.ts";
import type { Command } from "../../core/command.ts";
import { describeMessages, listPrompts, listResources, listTools } from "../render/listings.ts";

export interface Chat {
  host: Host;
  runtime: HostRuntime;
  dialogue: Dialogue;
  models: string[];
  isOver: boolean;
  settings?: RunSettings;
  /** How often the last message has been sent again. */
  attempt: number;
  retry(): Promise<void>;
  /** Runs a plugin's command, which prints for itself. */
  run(plugin: string, command: Command, words: string[]): Promise<unknown>;
  startAfresh(): void;
  /** If it fails, the model stays as it was. */
  useModel(name: string): Promise<void>;
}

type SlashCommand = [summary: string, run: (chat: Chat, argument: string) => string | Promise<string>];

function describeServers({ host, runtime }: Chat): string {
  const lines = Object.keys(host.config.mcpServers ?? {}).map((name) => {
    const server = runtime.sources.find(({ info }) => info.name === name);
    return `${name}: ${server ? counted(server.tools.length, "tool") : "not running"}`;
  });
  return lines.join("\n") || "There are no servers. `agent init` sets some up.";
}

async function switchModel(chat: Chat, name: string): Promise<string> {
  if (name) await chat.useModel(name);
  return `Using ${chat.runtime.model.name}.${name ? "" : ` Installed: ${chat.models.join(", ")}. To switch: /model NAME`}`;
}

const COMMANDS: Record<string, SlashCommand> = {
  "/retry": ["Ask for another answer to the last message", (chat) => chat.retry().then(() => "")],
  "/tools": ["List the tools", ({ runtime }) => listTools(runtime, true).text],
  "/servers": ["List the servers", describeServers],
  "/resources": [
    "List the servers' resources",
    async ({ runtime }) => (await listResources(runtime)).text || "There are none.",
  ],
  "/prompts": [
    "List the servers' prompts",
    async ({ runtime }) => (await listPrompts(runtime)).text || "There are none.",
  ],
  "/model": ["Show the model, or switch to another", switchModel],
  "/history": [
    "Show the conversation",
    ({ dialogue }) => describeMessages(dialogue.conversation.messages) || "Nothing yet.",
  ],
  "/clear": [
    "Start a new conversation",
    (chat) => {
      chat.startAfresh();
      return "This is a new conversation.";
    },
  ],
  "/help": [
    "Show this",
    (chat) =>
      [...Object.entries(commandsOf(chat)).map(([name, [summary]]) => name.padEnd(12) + summary), KEYS].join("\n"),
  ],
  "/quit": [
    "Leave",
    (chat) => {
      chat.isOver = true;
      return "";
    },
  ],
};

/** The chat's own, and the plugins'. Undo is there even in a chat with no tools, for what an earlier run did. */
function commandsOf({ runtime }: Chat): Record<string, SlashCommand> {
  const all = { ...COMMANDS };
  for (const { name, commands = [] } of [...runtime.plugins, { name: "undo", commands: [undoCommand] }])
    for (const command of commands)
      all[`/${command.name}`] ??= [
        command.summary,
        (chat, words) => chat.run(name, command, words.match(/\S+/g) ?? []).then(() => ""),
      ];
  return all;
}

const KEYS = "Tab completes, Ctrl-C stops an answer, Ctrl-D leaves.";

/** A message may start with a path, such as /etc/hosts. */
export const isSlashCommand = (message: string): boolean => /^\/[a-z\d-]*( [^\n]*)?$/.test(message);

export async function runSlashCommand(chat: Chat, message: string): Promise<string> {
  const [name = "", ...words] = message.split(/\s+/);
  const command = commandsOf(chat)[name];
  if (!command)
    throw new AgentError(
      "usage",
      `There is no ${name}.${suggestion(name, Object.keys(commandsOf(chat)))} /help lists the commands.`,
    );
  return command[1](chat, words.join(" "));
}

export function completeSlashCommand(chat: Chat, line: string): string[] {
  const all = line.startsWith("/model ") ? chat.models.map((name) => `/model ${name}`) : Object.keys(commandsOf(chat));
  return line.startsWith("/") ? all.filter((candidate) => candidate.startsWith(line)) : [];
}
