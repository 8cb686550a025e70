import { PassThrough } from "node:stream";
import { progress } from "@clack/prompts";
import type { Config } from "../config/schema.ts";
import type { Run } from "../core/run.ts";
import { backendFor } from "../models/index.ts";
import { DEFAULT_MODEL } from "../models/names.ts";
import type { Shell } from "./shell.ts";

const DEFAULT_MODEL_SIZE = "5.2 GB";

const gigabytes = (bytes: number): string => (bytes / 1e9).toFixed(1);

/** Offers to pull the default model. Gives whether it is now there. */
export async function offerFirstModel({ log }: Shell, config: Config, run: Run): Promise<boolean> {
  const { pull } = await backendFor(config, run);
  if (!pull) return false;
  const message = `No model is installed. Pull ${DEFAULT_MODEL} (${DEFAULT_MODEL_SIZE})?`;
  if ((await run.ask({ message, choices: ["yes", "no"] })) !== "yes") return false;
  log.waitFor();
  // The bar would otherwise take over stdin, which may be the run's input.
  const bar = progress({ input: new PassThrough(), output: process.stderr, max: 100, size: 20 });
  bar.start(`Pulling ${DEFAULT_MODEL}`);
  let shown = 0;
  try {
    await pull(DEFAULT_MODEL, (done, total) => {
      const percent = Math.max(shown, Math.floor((done / total) * 100));
      bar.advance(percent - shown, `${gigabytes(done)} of ${gigabytes(total)} GB`);
      shown = percent;
    });
  } catch (error) {
    bar.error("The pull stopped.");
    throw error;
  }
  bar.stop(`Pulled ${DEFAULT_MODEL}`);
  return true;
}
