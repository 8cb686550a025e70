// conda-forge's llama-server uses no vector instructions, which makes it five to ten times slower than Ollama's own.
import { existsSync, mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { CACHE, ensureProgram, say, succeeds } from "./programs.ts";

const REPOSITORY = "https://github.com/ggml-org/ggml";
/** Version 0.12.0, which is the one in the llama.cpp that programs.ts installs. */
const COMMIT = "0ce7ad348a3151e1da9f65d962044546bcaad421";
const OPTIONS = ["BUILD_SHARED_LIBS=ON", "GGML_NATIVE=ON", "GGML_BUILD_TESTS=OFF", "GGML_BUILD_EXAMPLES=OFF"];

/** Builds ggml for this CPU, and gives what LD_PRELOAD needs to put it in place. Gives nothing where that fails. */
export async function fastKernels(): Promise<string | undefined> {
  const cwd = join(CACHE, "ggml");
  const libraries = ["ggml-base", "ggml-cpu", "ggml"].map((name) => join(cwd, "build/src", `lib${name}.so.0`));
  if (process.platform !== "linux") return undefined;
  if (libraries.every(existsSync)) return libraries.join(":");
  say("Building ggml for this CPU");
  mkdirSync(cwd, { recursive: true });
  const cmake = await ensureProgram("cmake");
  for (const command of [
    ["git", "init", "--quiet"],
    ["git", "fetch", "--quiet", "--depth=1", REPOSITORY, COMMIT],
    ["git", "checkout", "--quiet", COMMIT],
    [
      cmake,
      "-B",
      "build",
      "--log-level=ERROR",
      "-DCMAKE_BUILD_TYPE=Release",
      ...OPTIONS.map((option) => `-D${option}`),
    ],
    [cmake, "--build", "build", "-j", String(availableParallelism())],
  ])
    if (!(await succeeds(command, { cwd }))) {
      say(`This failed, so the model will be slow: ${command.join(" ")}`);
      return undefined;
    }
  return libraries.join(":");
}
