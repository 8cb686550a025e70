// Times undo and the writing of files on large inputs, as whole processes.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../build.ts";
import { scratchFolder, weighRun } from "./support/measure.ts";

const agent = await compile();
const OWN = ["--dir", ".", "--write", "--yes"];
const MIB = 2 ** 20;

const top = scratchFolder();
const cwd = join(top, "work");

/** Makes the call that the prompt spells out as JSON, and then answers. */
const ollama = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    if (!request.url.endsWith("/api/chat")) return Response.json({ models: [], capabilities: ["completion", "tools"] });
    const { messages } = (await request.json()) as { messages: { role: string; content: string }[] };
    const last = messages.at(-1);
    const wanted = last?.role === "user" && /\{"name".*\}/.exec(last.content)?.[0];
    const reply = wanted ? { content: "", tool_calls: [{ function: JSON.parse(wanted) }] } : { content: "Done." };
    return Response.json({ message: { role: "assistant", ...reply }, done: true });
  },
});
const env = { PATH: process.env.PATH, HOME: top, OLLAMA_HOST: ollama.url.origin, AGENT_MODEL: "scripted" };

const callOf = (name: string, args: object): string => JSON.stringify({ name, arguments: args });

async function run(args: string[], input = ""): Promise<string> {
  const { ms, mib } = await weighRun({
    command: [agent, ...args],
    cwd,
    env,
    stdin: input ? new Blob([input]) : undefined,
  });
  return `${(ms / 1000).toFixed(2)} | ${Math.round(mib)}`;
}

function fill(files: [name: string, content: string | Uint8Array][]): void {
  for (const folder of [cwd, join(top, ".local")]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(cwd, "site"), { recursive: true });
  for (const [name, content] of files) writeFileSync(join(cwd, name), content);
}

const report = (what: string, figures: string): void => console.log(`| ${what} | ${figures} |`);
const many = <T>(length: number, make: (at: number) => T): T[] => Array.from({ length }, (_, at) => make(at));
const undo = (): Promise<string> => run(["undo", "--yes"]);

console.log("| What | Seconds | MiB |\n|---|---|---|");
try {
  fill([["a.txt", "one\ntwo\nthree\n"]]);
  report(
    "Editing a small file",
    await run([...OWN, callOf("edit_file", { path: "a.txt", old_text: "two", new_text: "2" })]),
  );
  report("Its undo", await undo());

  fill([
    [
      "a.txt",
      many(500_000, (at) => `line ${at} of a long file\n`)
        .join("")
        .slice(0, 12e6),
    ],
  ]);
  report(
    "Editing one line of 12 MB",
    await run([...OWN, callOf("edit_file", { path: "a.txt", old_text: "line 77 ", new_text: "row " })]),
  );
  report("Its undo", await undo());

  fill(many(5000, (at) => [`site/${at}.html`, `page ${at}\n`]));
  report(
    "Moving a folder of 5,000 files",
    await run([...OWN, callOf("move_file", { source: "site", destination: "old" })]),
  );
  report("Its undo", await undo());

  const plugin = join(top, "shell.ts");
  writeFileSync(plugin, 'import { shell } from "pipe-agent/plugins"; export default shell({ allow: ["true", "rm"] });');
  report("A command beside those files", await run(["--plugin", plugin, callOf("run_command", { command: "true" })]));
  report(
    "Removing them with a command",
    await run(["--plugin", plugin, callOf("run_command", { command: "rm -r site" })]),
  );
  report("Its undo", await undo());

  fill(many(5, (at) => [`${at}.bin`, Buffer.alloc(210 * MIB, at + 1)]));
  const deletions = many(5, (at) => callOf("delete_file", { path: `${at}.bin` })).join("\n");
  report("Deleting five files of 210 MiB in a batch", await run([...OWN, "--each", "{{line}}"], deletions));
  report("Its undo", await undo());

  fill([["a.txt", many(48, (at) => `item ${at} is open\n`).join("")]]);
  const edits = many(48, (at) =>
    callOf("edit_file", { path: "a.txt", old_text: `item ${at} is open`, new_text: `item ${at} is done` }),
  );
  await Promise.all(
    [0, 24].map((from) => run([...OWN, "--each", "-j", "4", "{{line}}"], edits.slice(from, from + 24).join("\n"))),
  );
  console.log(
    `\nOf 48 parallel edits of one file, from two processes, ${readFileSync(join(cwd, "a.txt"), "utf8").split("done").length - 1} are kept.`,
  );
} finally {
  await ollama.stop(true);
}
