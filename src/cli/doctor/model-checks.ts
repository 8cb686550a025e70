import { calculator } from "../../../plugins/calculator.ts";
import { Host } from "../../agent/host.ts";
import type { Config } from "../../config/schema.ts";
import { AgentError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { Run } from "../../core/run.ts";
import { duration, shorten } from "../../core/text.ts";
import type { Tool } from "../../core/tools.ts";
import { DEFAULT_MODEL } from "../../ollama/catalog.ts";
import { openModel } from "../../ollama/open.ts";
import { describeService } from "../../ollama/service.ts";
import type { Examination } from "./examination.ts";

const WEATHER: Tool = {
  name: "get_weather",
  server: "doctor",
  tool: "get_weather",
  description: "Get the current weather in a city.",
  inputSchema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
  annotations: {},
};
const SHORT_REPLIES = { maxTokens: 300, think: false };
const TRY_ANOTHER = `Try a stronger model: ollama pull ${DEFAULT_MODEL}`;

export function checkOllama(doctor: Examination, config: Config): Promise<boolean | undefined> {
  return doctor.stage("ollama", async (report) => {
    if (/^["']?(\w+:\/\/)?(0\.0\.0\.0|\[::\])/.test(process.env.OLLAMA_HOST?.trim() ?? "")) {
      report(
        "warn",
        "With OLLAMA_HOST=0.0.0.0, Ollama serves the whole network, and it has no authentication. Set OLLAMA_HOST=127.0.0.1 and restart it.",
      );
    }
    const { url, version } = await describeService(config, doctor);
    report("ok", `version ${version} at ${url}`);
    // A build from source calls itself 0.0.0.
    if (Bun.semver.satisfies(version, ">0.0.0 <0.12.6")) {
      report(
        "warn",
        "Before 0.12.6, Ollama cuts long input whatever it is asked. Update it: https://ollama.com/download",
      );
    }
    return true;
  });
}

export function checkModel(doctor: Examination, config: Config): Promise<Model | undefined> {
  return doctor.stage("model", async (report) => {
    const model = await openModel({ ...config, ...SHORT_REPLIES }, doctor);
    report("ok", `${model.name}, with a context of ${model.contextSize} tokens`);
    if (!model.supports.tools)
      report("warn", `It has no tool support, so tools are described in its prompt. ${TRY_ANOTHER}`);
    return model;
  });
}

/** With no MCP and no repairs, to tell the model's fault from a server's. */
export async function checkBareCall(doctor: Examination, config: Config, model: Model): Promise<void> {
  await doctor.stage("bare call", async (report) => {
    if (!model.supports.tools) return report("skip", "the model has no tool support");
    const started = performance.now();
    const request = {
      messages: [{ role: "user" as const, text: "What is the weather in Paris?" }],
      tools: [WEATHER],
      think: false,
    };
    const ignore = (): void => {};
    const { calls, text } = await model.reply(request, {
      signal: doctor.signal,
      text: ignore,
      thinking: ignore,
      usage: ignore,
      notice: ignore,
      retry: ignore,
    });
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
    const loaded = (await describeService(config, doctor)).loaded.find(
      ({ name }) => name === model.name || name === `${model.name}:latest`,
    );
    if (!loaded) return;
    const { gpuShare } = loaded;
    if (gpuShare === 0 || gpuShare >= 1)
      return report("ok", gpuShare === 0 ? "the model runs on the CPU" : "the model is wholly on the GPU");
    report(
      "warn",
      `${Math.round((1 - gpuShare) * 100)}% of the model is on the CPU, which is slow. Lower --num-ctx, or choose a smaller model.`,
    );
  });
}

export async function checkChain(doctor: Examination, config: Config): Promise<void> {
  await doctor.stage("whole chain", async (report) => {
    const { model, host: address, apiKey, numCtx, toolMode, timeout } = config;
    const host = new Host({
      model,
      host: address,
      apiKey,
      numCtx,
      toolMode,
      ...SHORT_REPLIES,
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
