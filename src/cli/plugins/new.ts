// `agent plugins new` and `agent plugins pack`.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { AgentError } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import { readManifest } from "../../config/packages/package.ts";
import { PACKAGE_NAME } from "../../config/packages/record.ts";
import { BUILT_IN } from "../../config/plugin-uses.ts";
import { kindOfPath } from "../../system/files.ts";
import type { CommandLine } from "../command-line.ts";
import { DECLARATIONS_FILE } from "../init/config-text.ts";
import { writeTypes } from "../init/write-types.ts";
import type { Shell } from "../shell.ts";
import { packFolder } from "./bun.ts";

const pluginText = (
  name: string,
): string => `import { checkOptions, definePlugin, matchesTool, type Plugin } from "pipe-agent";

export interface Options {
  /** Globs of the tools that must not run. */
  deny?: string[];
}

export default function plugin(options: Options = {}): Plugin {
  checkOptions("${name}", options, { deny: "list" });
  const { deny = [] } = options;
  // Each hook that you add also goes into agent.adds in package.json.
  return definePlugin({
    name: "${name}",
    approveToolCall(call) {
      if (deny.some((glob) => matchesTool(glob, call))) return { deny: \`\${call.tool} is turned off here.\` };
    },
  });
}
`;

const TEST_TEXT = `import { assertEqual, runScripted } from "pipe-agent/testing";
import plugin from "./index.ts";

const calls = [{ name: "list_files" }, { name: "read_file", arguments: { path: "package.json" } }];
const config = { dir: ["."], plugins: [plugin({ deny: ["read_*"] })] };
const { toolResults } = await runScripted(config, { replies: [{ calls }, "Done."] });

assertEqual(toolResults.map(({ status }) => status), ["ok", "denied"]);
`;

const readmeText = (name: string): string => `# ${name}

This is a plugin for \`agent\`. Install it with \`agent plugins add\`, and give it options in a config:

    plugins:
      - use: "${name}"
        options: { deny: ["delete_*"] }
`;

export async function create([name = ""]: string[], _line: CommandLine, { stdout }: Shell): Promise<number> {
  if (!PACKAGE_NAME.test(name) || name !== name.toLowerCase() || Object.hasOwn(BUILT_IN, name))
    throw new AgentError(
      "usage",
      "A package's name has lower-case letters, digits and dashes, and is no built-in plugin's.",
    );
  const folder = basename(name);
  if (kindOfPath(folder) === "file" || (kindOfPath(folder) && readdirSync(folder).length > 0))
    throw new AgentError("usage", `${folder} is already there. Choose another name.`);
  const manifest = {
    name,
    version: "0.1.0",
    description: "Keeps the model from some tools",
    type: "module",
    main: "index.ts",
    agent: { adds: ["approveToolCall"] },
    dependencies: {},
  };
  const files = {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "index.ts": pluginText(folder),
    "index.test.ts": TEST_TEXT,
    "README.md": readmeText(name),
    ".gitignore": `node_modules\n*.tgz\n${DECLARATIONS_FILE}\n`,
  };
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  writeTypes(folder);
  stdout.write(`Wrote the package ${folder}. In that folder, run agent plugins test, and then agent plugins add .\n`);
  return 0;
}

export async function pack([given = "."]: string[], _line: CommandLine, { stdout, signal }: Shell): Promise<number> {
  const { name, version } = readManifest(given);
  if (!name || !version)
    throw new AgentError("usage", `${resolve(given)} has no package.json with a name and a version.`);
  const tarball = `${name}-${version}.tgz`.replace(/^@/, "").replace(/[^\w.+-]/g, "-");
  await packFolder(resolve(given), resolve(tarball), signal);
  stdout.write(visible(`${tarball}\n`));
  return 0;
}
