// Writes dist/agent. With `--release [TARGET...]`, writes dist/release/ and its checksums.
// package.json runs this as `prebuild`: a `build` script makes `npm install -g git+URL` install a dangling link.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { instantOllama } from "./bench/support/instant-ollama.ts";
import { scratchFolder, timeRun } from "./bench/support/measure.ts";
import { once } from "./src/base/once.ts";

export const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
  "windows-arm64",
] as const;

type Target = (typeof TARGETS)[number];

const RELEASE = "dist/release";

/** Together these take the start of a small program from about 70 ms to 5. */
export const QUICK_START = { bytecode: true, format: "esm", splitting: true, minify: true } as const;

async function commit(): Promise<string> {
  const described = await Bun.$`git describe --always --dirty --exclude=${"*"}`.quiet().nothrow().text();
  return described.trim() || "unknown commit";
}

async function bundle(options: Bun.CompileBuildOptions): Promise<string> {
  const { outputs } = await Bun.build({
    entrypoints: ["src/cli/main.ts", "src/cli/plugins/preload.ts"],
    naming: "[name].[ext]",
    compile: {
      ...options,
      // A stranger's folder must not be able to set OLLAMA_HOST or preload code.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Lets a config import the packages that its user has installed.
      autoloadPackageJson: true,
      assets: ["node_modules/pdfjs-dist/cmaps"],
      // Start-up code runs once, and is not worth compiling. main.ts sets this back.
      jitPolicy: 50,
    },
    define: { COMMIT: JSON.stringify(await commit()) },
    ...QUICK_START,
    // The ollama package imports this polyfill, which does nothing in Bun.
    plugins: [
      {
        name: "no-fetch-polyfill",
        setup: (build) => void build.onLoad({ filter: /whatwg-fetch/ }, () => ({ contents: "" })),
      },
    ],
  });
  return outputs[0]?.path ?? "";
}

/** Records which functions a plain run uses. Laid out side by side, they take fewer page faults to load. */
async function recordOrder(): Promise<string | false> {
  const folder = scratchFolder();
  const order = join(folder, "order");
  const ollama = instantOllama();
  const command = [await bundle({ outfile: join(folder, "agent") }), "-m", "instant", "What does it say?"];
  const env = { HOME: folder, OLLAMA_HOST: ollama.url.origin, BUN_BYTECODE_ORDER_OUT: order };
  try {
    await timeRun({ command, env, cwd: folder, stdin: new Blob(["A note."]) });
    return order;
  } catch (error) {
    // A Mac may refuse to run a build that is not signed yet.
    console.error(`The build will start a little more slowly, since its trial run failed: ${error}`);
    return false;
  } finally {
    await ollama.stop(true);
  }
}

const recordedOrder = once(recordOrder);

/** Gives the executable's path. Bun fetches another platform's runtime from the npm registry. */
export async function compile(target?: Target): Promise<string> {
  const path = await bundle({
    ...(target ? { target: `bun-${target}`, outfile: `${RELEASE}/agent-${target}` } : { outfile: "dist/agent" }),
    bytecodeOrder: await recordedOrder(),
  });
  console.error(`Built ${path}`);
  return path;
}

async function release(wanted: string[]): Promise<void> {
  const unknown = wanted.find((name) => !TARGETS.includes(name as Target));
  if (unknown) {
    console.error(`There is no target ${unknown}. These exist: ${TARGETS.join(" ")}`);
    process.exit(2);
  }
  rmSync(RELEASE, { recursive: true, force: true });
  let sums = "";
  for (const target of TARGETS.filter((target) => wanted.length === 0 || wanted.includes(target))) {
    const path = await compile(target);
    sums += `${Bun.SHA256.hash(await Bun.file(path).bytes(), "hex")}  ${basename(path)}\n`;
  }
  await Bun.write(`${RELEASE}/SHA256SUMS`, sums);
}

if (import.meta.main) {
  const { values, positionals } = parseArgs({ options: { release: { type: "boolean" } }, allowPositionals: true });
  // `bun run build` skips `prebuild`, which installs the dependencies, and comes straight here.
  if (!existsSync("node_modules")) await Bun.$`${process.execPath} run prebuild`;
  else await (values.release || positionals.length > 0 ? release(positionals) : compile());
}
