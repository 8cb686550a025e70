import { join } from "node:path";
import { timeRun } from "./measure.ts";

/** Fills the folder, and gives the path of a config with the real filesystem, git and memory servers on it. */
export async function setUpServers(cwd: string): Promise<string> {
  const entity = { type: "entity", name: "Ada", entityType: "person", observations: ["lives in Tromso"] };
  const memory = join(cwd, "memory.jsonl");
  await Bun.write(memory, JSON.stringify(entity));
  await Bun.write(join(cwd, "door.txt"), "The door code is 4821.\n");
  await timeRun({ command: ["git", "init", "-b", "harbour"], cwd });
  await Bun.write(join(cwd, ".git/info/exclude"), "*\n");
  const script = (name: string): string =>
    Bun.resolveSync(`@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.dir);
  const mcpServers = {
    filesystem: { command: process.execPath, args: [script("filesystem"), cwd] },
    git: { command: "uvx", args: ["mcp-server-git"] },
    memory: { command: "env", args: [`MEMORY_FILE_PATH=${memory}`, process.execPath, script("memory")] },
  };
  await Bun.write(join(cwd, "servers.json"), JSON.stringify({ mcpServers }));
  return join(cwd, "servers.json");
}
