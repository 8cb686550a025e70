import { whyTooWide, wideRootsOf } from "../../../plugins/guards/wide-roots.ts";
import type { HostRuntime } from "../../agent/host.ts";
import { Host } from "../../agent/host.ts";
import { NO_MODEL } from "../../agent/no-model.ts";
import { chosenServers } from "../../agent/servers.ts";
import { isObject } from "../../base/json.ts";
import { counted, shorten } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import { promptLimit, TokenMeter } from "../../core/context/tokens.ts";
import type { Model } from "../../core/model.ts";
import { Run } from "../../core/run.ts";
import type { Tool } from "../../core/tools.ts";
import type { Examination } from "./examination.ts";

const MANY_TOOLS = 20;

const named = (tools: Tool[]): string => shorten(tools.map(({ tool }) => tool).join(", "), 200);

/** Starts what the config names, looks at it and stops it. */
async function withRuntime(doctor: Examination, config: Config, look: (runtime: HostRuntime) => void): Promise<Tool[]> {
  const host = new Host(config, { model: NO_MODEL, startsEveryServer: true });
  try {
    const runtime = await host.ready(new Run({ publish() {}, signal: doctor.signal }));
    look(runtime);
    return runtime.toolbox.offered;
  } finally {
    await host.close();
  }
}

function requiresNoProperty({ inputSchema: { required, properties, ...rest } }: Tool): boolean {
  if (!Array.isArray(required) || rest.allOf || rest.$ref) return false;
  return required.some((name) => !(isObject(properties) && Object.hasOwn(properties, name)));
}

function warningsFor({ sources: [server], toolbox: { offered } }: HostRuntime): string[] {
  const undescribed = offered.filter(({ description }) => !description.trim());
  const impossible = offered.filter(requiresNoProperty);
  const noise = server?.output.noise;
  return [
    ...(server ? wideRootsOf(server.info) : []),
    noise && `It writes to stdout, which is for MCP alone: ${noise}\nIf it is your server, log to stderr.`,
    undescribed.length > 0 &&
      `These have no description, so a model cannot choose them: ${named(undescribed)}. Give some in the config's \`descriptions\`.`,
    impossible.length > 0 &&
      `These require an argument that they do not list: ${named(impossible)}. Mend the server, or leave them out with excludeTools.`,
  ].flatMap((warning) => warning || []);
}

/** One at a time, so that each one's time is its own. Gives every tool that a run would have. */
export async function checkServers(doctor: Examination, config: Config): Promise<Tool[]> {
  const tools = await doctor.stage("plugins", (report) =>
    withRuntime(doctor, { ...config, server: [] }, ({ plugins }) => {
      report("ok", [...new Set(plugins.map(({ name }) => name))].join(", ") || "none");
      for (const dir of config.dir?.filter(whyTooWide) ?? [])
        report("warn", `--dir ${dir} is ${whyTooWide(dir)}. Give a narrower folder.`);
    }),
  );
  const all = [...(tools ?? [])];
  for (const [name, entry] of (await doctor.stage("servers", async () => chosenServers(config))) ?? []) {
    const started = performance.now();
    const alone = {
      mcpServers: { [name]: { ...entry, optional: false } },
      tools: config.tools,
      descriptions: config.descriptions,
    };
    const own = await doctor.stage(`server ${name}`, (report) =>
      withRuntime(doctor, alone, (runtime) => {
        const stderr = (runtime.sources[0]?.output.stderr ?? [])
          .slice(-3)
          .map((line) => `\nstderr: ${shorten(line, 200)}`);
        report(
          "ok",
          `${counted(runtime.toolbox.offered.length, "tool")}, in ${Math.round(performance.now() - started)} ms${stderr.join("")}`,
        );
        for (const warning of warningsFor(runtime)) report("warn", warning);
      }),
    );
    all.push(...(own ?? []));
  }
  return all;
}

export function checkToolSize(doctor: Examination, tools: Tool[], model?: Model): void {
  const tokens = new TokenMeter().request([], tools);
  const size = `${tools.length}, about ${tokens} tokens${model ? ` of a context of ${model.contextSize}` : ""}`;
  const isCrowded = tools.length > MANY_TOOLS || (model && tokens > promptLimit(model.contextSize) / 2);
  const advice =
    "That is a lot for a small model, and a choice among them by the prompt can miss. Narrow them with --server NAME or --tools GLOB.";
  doctor.report("tools", isCrowded ? "warn" : "ok", isCrowded ? `${size}. ${advice}` : size);
}
