import { type ServedScript, Service } from "../../agent/serve/service.ts";
import { AgentError, messageOf, toAgentError } from "../../base/errors.ts";
import { jsonLine } from "../../base/text.ts";
import { requireTrust } from "../../config/layers.ts";
import { type Layer, mergeLayers } from "../../config/merge.ts";
import { listScripts } from "../../config/scripts/find.ts";
import { layerOf } from "../../config/scripts/layer.ts";
import { Run } from "../../core/run.ts";
import { decoded, splitAt } from "../../input/lines.ts";
import { SizeLimit } from "../../input/text.ts";
import type { CommandLine } from "../command-line.ts";
import type { FlagName } from "../flags.ts";
import { hostOn, startUp } from "../open-host.ts";
import { renderActivity } from "../render/activity.ts";
import { definitionOf } from "../script-line.ts";
import { isOfCommandLine, readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

const FOR_ONE_PROMPT: FlagName[] = [
  "prompt",
  "file",
  "resource",
  "use-prompt",
  "session",
  "continue",
  "each",
  "input",
  "output",
  "out",
];

/** One that is broken or not trusted is left out, and the others are served. */
async function loadScripts(layers: Layer[], line: CommandLine, { log }: Shell): Promise<ServedScript[]> {
  const { typed = [], files = [] } = Object.groupBy(layers, (layer) =>
    isOfCommandLine(layer, line) ? "typed" : "files",
  );
  const served: ServedScript[] = [];
  for (const file of await listScripts()) {
    try {
      if (file.origin === "project") await requireTrust(file.path, async () => undefined, "script");
      const script = await definitionOf(file);
      const layer = await layerOf(script);
      served.push({ script, config: mergeLayers([...typed, layer, ...files]) });
      for (const warning of layer.warnings ?? []) log.line("info", "note", warning);
    } catch (error) {
      log.line("warn", "note", `The script ${file.name} is not served. ${messageOf(error)}`);
    }
  }
  return served;
}

async function listen(service: Service, { stdout, log, signal }: Shell, isJson: boolean): Promise<void> {
  const input = Bun.stdin.stream();
  if (isJson) {
    const { JsonLines } = await import("../../agent/serve/json-lines.ts");
    return new JsonLines(service, (event) => stdout.write(jsonLine(event)), signal).serve(input);
  }
  const [{ serveMcp }, { toolsOf }] = await Promise.all([
    import("../../mcp/serve/index.ts"),
    import("../../agent/serve/tools.ts"),
  ]);
  const warn = (message: string): void => log.line("warn", "note", message);
  const limit = new SizeLimit(service.host.config.maxInput);
  const lines = (onTooLong: (error: Error) => void): AsyncIterable<string> =>
    splitAt(decoded(input), "\n", limit, onTooLong);
  return serveMcp(toolsOf(service), { lines, write: (text) => stdout.write(text), warn, signal });
}

/** `agent serve [--json]` */
export default async function serve(line: CommandLine, shell: Shell): Promise<number> {
  const stray = FOR_ONE_PROMPT.find((name) => line.has(name));
  if (stray) throw new AgentError("usage", `--${stray} does not go with agent serve, whose callers bring the prompts.`);
  const read = await readConfig(line, shell);
  const host = await hostOn(read, line, shell);
  const service = new Service(host, await loadScripts(read.layers, line, shell), (run) =>
    startUp(line, shell, host, run),
  );
  const report = renderActivity(shell.log, host.mask);
  // The servers and the model start now. If that fails, it is said here, and tried again for each caller.
  const warmUp = new Run({
    publish: (event) => (event.type === "result" && event.exitCode > 128 ? undefined : report(event)),
    signal: shell.signal,
  });
  void warmUp.complete(async () => void (await startUp(line, shell, host, warmUp)));
  try {
    await listen(service, shell, line.has("json")).finally(() => shell.finish(service.close()));
    return 0;
  } catch (error) {
    // Stdout is the protocol's, so no `result` goes there.
    const { message, exitCode } = toAgentError(error);
    if (exitCode < 128) shell.log.line("error", "error", message);
    return exitCode;
  }
}
