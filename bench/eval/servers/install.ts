// Installs each real server once, at a fixed version, so that it can then run with no network.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, ensureProgram, say, succeeds, Unavailable } from "../../../scripts/real-model/programs.ts";

async function installed(name: string, commandsFor: (folder: string) => Promise<string[][]>): Promise<string> {
  const folder = join(CACHE, "servers", name);
  const mark = join(folder, "installed");
  if (existsSync(mark)) return folder;
  say(`Installing ${name} into ${folder}`);
  for (const command of await commandsFor(folder))
    if (!(await succeeds(command))) throw new Unavailable(`This failed: ${command.join(" ")}`);
  writeFileSync(mark, "");
  return folder;
}

/** Gives the folder of its programs. Each of `installs` is the arguments of one `uv pip install`. */
export async function pythonPackage(name: string, ...installs: string[][]): Promise<string> {
  const folder = await installed(name, async (folder) => {
    const uv = await ensureProgram("uv");
    return [
      [uv, "venv", "--quiet", "--clear", "--python", await ensureProgram("python3.14"), folder],
      ...installs.map((words) => [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", folder, ...words]),
    ];
  });
  return join(folder, "bin");
}

/** Gives the command that runs one of its programs. */
export async function npmPackage(program: string, spec: string): Promise<string[]> {
  const folder = await installed(program, async (folder) => [
    ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, spec],
  ]);
  return ["node", join(folder, "node_modules/.bin", program)];
}
