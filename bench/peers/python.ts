import { join } from "node:path";
import { timeRun } from "../support/measure.ts";

/** llm-tools-mcp 0.4 fails on `mcp` 2. */
const PACKAGES = ["mcp<2", "ollama==0.6.5", "llm==0.36", "llm-ollama==0.19.1", "llm-tools-mcp==0.4"];
const FOLDER = join(import.meta.dir, "../../.cache/peers");

/** Installs the Python peers once, and gives the command of each. */
export async function pythonPeers(): Promise<{ loop: string[]; llm: string }> {
  if (!Bun.which("uv")) throw new Error("The Python peers are installed with uv. Install it: pip install uv");
  const python = join(FOLDER, "bin/python");
  await timeRun({ command: ["uv", "venv", "--allow-existing", FOLDER] });
  await timeRun({ command: ["uv", "pip", "install", "--compile-bytecode", "--python", python, ...PACKAGES] });
  return { loop: [python, join(import.meta.dir, "plain_loop.py")], llm: join(FOLDER, "bin/llm") };
}
