import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Model } from "../core/model.ts";
import type { Run } from "../core/run.ts";
import { writePrivately } from "../system/files.ts";
import { cacheFolder } from "../system/folders.ts";

const FORMAT_VERSION = 1;
const FEWEST_FALLS = 2;
/** A guided model has no chance to show that it can do without, so what was seen of it lapses. */
const LAPSES_MS = 30 * 24 * 3600 * 1000;

interface Counts {
  v: number;
  since: number;
  /** Runs in which guided steps made a call that the model had not made by itself, and runs that needed none. */
  falls: number;
  stands: number;
}

/** What earlier runs have shown of one model's own calls. It is a cache: without it, a run only starts unguided. */
export class Evidence {
  readonly #path: string;

  constructor(
    private readonly model: Model,
    thinks: boolean,
  ) {
    this.#path = join(cacheFolder(), "tool-modes", `${Bun.SHA256.hash(`${model.name} ${thinks}`, "hex")}.json`);
  }

  /** The model, marked if it has needed guidance more often than not. */
  get judged(): Model {
    const { falls = 0, stands = 0 } = this.#read() ?? {};
    const { model } = this;
    return falls >= FEWEST_FALLS && falls > stands
      ? { ...model, traits: { ...model.traits, needsGuidance: true } }
      : model;
  }

  /** Takes in a run that began unguided. Nothing is stored of a model that has never fallen. */
  learn({ successes }: Run): void {
    const fell = successes.guided > 0;
    const counts = this.#read() ?? (fell ? { v: FORMAT_VERSION, since: Date.now(), falls: 0, stands: 0 } : undefined);
    if (!counts || (!fell && successes.unguided === 0)) return;
    counts[fell ? "falls" : "stands"]++;
    try {
      writePrivately(this.#path, JSON.stringify(counts));
    } catch {}
  }

  #read(): Counts | undefined {
    try {
      const counts: Counts = JSON.parse(readFileSync(this.#path, "utf8"));
      return counts.v === FORMAT_VERSION && Date.now() - counts.since < LAPSES_MS ? counts : undefined;
    } catch {
      return undefined;
    }
  }
}
