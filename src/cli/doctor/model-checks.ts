import { calculator } from "../../../plugins/tools/calculator.ts";
import { Host } from "../../agent/host.ts";
import { AgentError } from "../../base/errors.ts";
import { duration, shorten } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import { THINKING_TOKENS } from "../../core/context/tokens.ts";
import type { Model } from "../../core/model.ts";
import { silentListener, willThink } from "../../core/model.ts";
import { Run } from "../../core/run.ts";
import type { Tool } from "../../core/tools.ts";
import type { Backend } from "../../models/backend.ts";
import { backendFor } from "../../models/index.ts";
import { findLocalServers } from "../../models/local-servers.ts";
import { DEFAULT_MODEL } from "../../models/names.ts";
import { baseOf, isSameServer } from "../../system/address.ts";
import type { Examination } from "./examination.ts";

const WEATHER: Tool = {
  name: "get_weather",
  server: "doctor",
  tool: "get_weather",
  description: "Get the current weather in a city.",
  inputSchema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
  annotations: {},
  effect: "read",
  likelyEffect: "read",
  roles: { places: [] },
};
const SHORT_REPLY = 300;

/** The limit is for the answer. A model that cannot stop thinking gets room for that too. */
const shortReplies = (model: Model): Pick<Config, "think" | "maxTokens"> => ({
  think: false,
  maxTokens: SHORT_REPLY + (willThink(model, false) ? THINKING_TOKENS : 0),
});

const TRY_ANOTHER = `Try a stronger model, such as ${DEFAULT_MODEL}.`;

/** Gives the back end, if its server answers. */
export async function checkBackend(doctor: Examination, config: Config): Promise<Backend | undefined> {
  const backend = await doctor.stage("address", () => backendFor(config, doctor));
  if (!backend) return undefined;
  return doctor.stage(backend.name, async (report) => {
    for (const finding of await backend.diagnose()) report(...finding);
    return backend;
  });
}

/** AGENT_DOCTOR_PORTS lists the ports to look at, in place of the usual ones. */
export async function checkOtherServers(doctor: Examination, config: Config, isOursUp: boolean): Promise<void> {
  await doctor.stage("other servers", async (report) => {
    const ports =
      process.env.AGENT_DOCTOR_PORTS?.match(/\d+/g)?.map(Number) ??
      (process.env.AGENT_DOCTOR_PORTS === undefined ? undefined : []);
    for (const { name, host } of await findLocalServers(doctor.signal, ports)) {
      if (!isSameServer(host.href, config.host ?? ""))
        report(isOursUp ? "ok" : "warn", `${name} answers on this machine. To use it: --host ${baseOf(host)}`);
    }
  });
}

export function checkModel(doctor: Examination, backend: Backend): Promise<Model | undefined> {
  return doctor.stage("model", async (report) => {
    const model = await backend.open();
    report("ok", `${model.name}, with a context of ${model.contextSize} tokens`);
    if (!model.supports.tools)
      report("warn", `It has no tool support, so tools are described in its prompt. ${TRY_ANOTHER}`);
    if (model.traits?.garblesTools)
      report(
        "warn",
        "Ollama shows this model its tools as Go structs, not as JSON. If its calls go wrong, try --tool-mode prompt.",
      );
    return model;
  });
}

/** With no MCP and no repairs, to tell the model's fault from a server's. */
export async function checkBareCall(doctor: Examination, backend: Backend, model: Model): Promise<void> {
  await doctor.stage("bare call", async (report) => {
    if (!model.supports.tools) return report("skip", "the model has no tool support");
    const started = performance.now();
    const request = {
      messages: [{ role: "user" as const, text: "What is the weather in Paris?" }],
      tools: [WEATHER],
      ...shortReplies(model),
    };
    const { calls, text } = await model.reply({ ...request, listener: silentListener(doctor.signal) });
    if (calls[0]?.name !== WEATHER.name) {
      const advice = `That is the model's fault, not a server's. Try --tool-mode prompt. ${TRY_ANOTHER}`;
      throw new AgentError(
        "model_failed",
        `Asked for the weather, it did not call the weather tool, and said: "${shorten(text, 100)}"\n${advice}`,
      );
    }
    report("ok", `it called the weather tool, in ${duration(performance.now() - started)}`);
  });
  await doctor.stage("memory", async (report) => {
    for (const finding of await backend.diagnose(model.name)) report(...finding);
  });
}

export async function checkChain(doctor: Examination, config: Config, model: Model): Promise<void> {
  await doctor.stage("whole chain", async (report) => {
    const { host: address, api, apiKey, numCtx, toolMode, timeout } = config;
    const host = new Host({
      model: config.model,
      host: address,
      api,
      apiKey,
      numCtx,
      toolMode,
      ...shortReplies(model),
      maxSteps: 4,
      plugins: [calculator()],
    });
    const run = new Run({ publish() {}, signal: doctor.signal, timeout });
    const input = { prompt: "Use the calculator: what is 1234 * 5678?", attachments: [] };
    const { calls, text, ms } = await run.complete(
      () => host.answer(run, input),
      () => host.close(),
    );
    if (run.failure) throw run.failure;
    if (calls.ok === 0 || !text.replace(/[,. ]/g, "").includes(String(1234 * 5678))) {
      throw new AgentError(
        "model_failed",
        `Given a calculator, it did not report 1234 * 5678, and said: "${shorten(text, 100)}"\n${TRY_ANOTHER}`,
      );
    }
    report("ok", `it called the calculator and used the result, in ${duration(ms)}`);
  });
}
