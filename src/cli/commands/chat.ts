import type { Host } from "../../agent/host.ts";
import { Dialogue } from "../../agent/sessions/dialogue.ts";
import { LastRun } from "../../agent/sessions/last-run.ts";
import { SessionFile } from "../../agent/sessions/store.ts";
import { AbortScope, untilAborted } from "../../base/abort.ts";
import { AgentError, toAgentError } from "../../base/errors.ts";
import { counted, visible } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { Run } from "../../core/run.ts";
import { backendFor } from "../../models/index.ts";
import type { TerminalDevice } from "../../system/platform.ts";
import { LineEditor } from "../chat/line-editor.ts";
import { type Chat, completeSlashCommand, isSlashCommand, runSlashCommand } from "../chat/slash-commands.ts";
import type { CommandLine } from "../command-line.ts";
import { addServerInput, gatherInput, hasInput } from "../input/gather.ts";
import { stdinIsGiven } from "../input/stdin.ts";
import { namedSession } from "../named-session.ts";
import { completeAndClose, newRun, openHost, startUp } from "../open-host.ts";
import { runCommand } from "../plugin-command.ts";
import { renderMarkdown } from "../render/markdown.ts";
import { createBatchReporter, createReporter } from "../render/reporter.ts";
import { wrap } from "../render/wrap.ts";
import type { Shell } from "../shell.ts";
import { openTerminal } from "../terminal.ts";

const LONGEST_RECALLED = 2000;

const newSession = (): SessionFile =>
  new SessionFile(`chat-${new Date().toISOString().slice(0, 10)}-${crypto.randomUUID().slice(0, 4)}`);

/** What was typed in the latest session, for the up arrow. */
function earlierMessages(): string[] {
  const texts =
    SessionFile.all()[0]
      ?.read()
      .turns.map(({ messages }) => messages[0]?.text ?? "") ?? [];
  return texts.filter(({ length }) => length <= LONGEST_RECALLED);
}

/** Ctrl-C stops this turn, and nothing else. */
async function takeTurn(shell: Shell, chat: Chat, input: Input, isRetry = false): Promise<void> {
  const { host, runtime, dialogue, settings } = chat;
  chat.attempt = isRetry ? chat.attempt + 1 : 0;
  using turn = new AbortScope(shell.signal);
  shell.onInterrupt = (): void => turn.abort(new AgentError("interrupted", "Stopped. The conversation is kept."));
  const publish = createReporter(
    shell,
    host.config.json,
    host.mask,
    shell.stdout.isTerminal ? renderMarkdown : undefined,
  );
  const run = newRun(shell, host, { publish, signal: turn.signal, attempt: chat.attempt });
  await run.complete(() => dialogue.answer(run, input, settings, isRetry ? dialogue.last?.turn : undefined));
  shell.onInterrupt = undefined;
  const { messages, offered } = dialogue.conversation;
  shell.log.line(
    "info",
    "context",
    `about ${runtime.meter.request(messages, offered)} of ${runtime.model.contextSize} tokens`,
  );
}

async function converse(
  line: CommandLine,
  shell: Shell,
  host: Host,
  whole: Run,
  terminal: TerminalDevice,
): Promise<void> {
  const { log, signal } = shell;
  const dialogue = new Dialogue(host, namedSession(line, host, host.config.keepLast !== false) ?? newSession());
  const opens = hasInput(line, host.config) || (stdinIsGiven() && !line.has("no-stdin"));
  const first = opens ? await untilAborted(gatherInput(line, host.config, log, whole), signal) : undefined;
  log.waitFor("the model and the servers");
  const runtime = await startUp(line, shell, host, whole);
  whole.emit({ type: "start", v: 1, model: runtime.model.name, tools: [] });
  const models = (await (await backendFor(host.config, whole)).list().catch(() => [])).map(({ name }) => name);
  log.waitFor();

  const chat: Chat = {
    host,
    runtime,
    dialogue,
    models,
    isOver: false,
    attempt: 0,
    async retry() {
      const { input, turn } = chat.dialogue.last ?? {};
      if (!input) throw new AgentError("usage", "There is no message to send again.");
      if (turn?.messages.some(({ role }) => role === "tool"))
        say("What the calls of the last answer did is not undone. /undo does that for files.");
      await takeTurn(shell, chat, input, true);
    },
    run: (plugin, command, words) =>
      runCommand(
        plugin,
        command,
        { words, flags: {} },
        { cwd: process.cwd(), signal, ask: async (question) => shell.ask(question, signal), print: say, notice: say },
      ),
    startAfresh: () => (chat.dialogue = new Dialogue(host, newSession())),
    async useModel(model) {
      const settings = { model };
      Object.assign(chat, { runtime: await host.ready(whole, settings), settings });
    },
  };
  const editor = new LineEditor(terminal, earlierMessages(), (typed) => completeSlashCommand(chat, typed));
  const say = (text: string): void => void (text && editor.output.write(`${wrap(visible(text), shell.stdout)}\n`));
  const resumed =
    dialogue.conversation.messages.length > 0
      ? ` Going on with ${dialogue.session instanceof LastRun ? "the last run" : dialogue.session.name}.`
      : "";
  say(`${runtime.model.name}, ${counted(runtime.toolbox.offered.length, "tool")}.${resumed} /help lists the commands.`);
  if (first) await takeTurn(shell, chat, await addServerInput(line, runtime.sources, first));

  while (!chat.isOver) {
    await shell.stdout.drained();
    say(" ");
    const message = (await editor.read("> ", signal))?.trim();
    if (message === undefined) break;
    if (!isSlashCommand(message)) {
      if (message) await takeTurn(shell, chat, { prompt: message, attachments: [] });
    } else {
      await runSlashCommand(chat, message).then(say, (error) =>
        log.line("error", "error", toAgentError(error).message),
      );
    }
  }
  const { conversation, session } = chat.dialogue;
  if (conversation.messages.some(({ role }) => role !== "system"))
    say(`To go on later: agent ${session instanceof LastRun ? "--continue" : `--session ${session.name}`}`);
}

export async function chatOn(line: CommandLine, shell: Shell, host: Host): Promise<number> {
  using terminal = openTerminal();
  if (!terminal?.isOurs)
    throw new AgentError("usage", "A chat needs a terminal. In a script, carry a conversation on with --session NAME.");
  host.options.isChat = true;
  const whole = newRun(shell, host, { publish: createBatchReporter(shell, false, host.mask), timeout: undefined });
  return await completeAndClose(shell, host, whole, () => converse(line, shell, host, whole, terminal));
}

/** `agent chat [PROMPT]` */
export default async function chat(line: CommandLine, shell: Shell): Promise<number> {
  return chatOn(line, shell, await openHost(line, shell));
}
