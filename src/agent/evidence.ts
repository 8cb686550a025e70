import type { Model } from "../core/model.ts";
import type { Run } from "../core/run.ts";
import { CacheFile } from "../system/cache-file.ts";

const FORMAT_VERSION = 1;
const FEWEST_FALLS = 2;
/** A guided model has no chance to show that it can do without, so what was seen of it lapses. */
const LAPSES_MS = 30 * 24 * 3600 * 1000;

interface Counts {
  since: number;
  /** Runs in which guided steps made a call that the model had not made by itself, and runs that needed none. */
  falls: number;
  stands: number;
}

/** What earlier runs have shown of one model's own calls. It is a cache: without it, a run only starts unguided. */
export class Evidence {
  readonly #file: CacheFile;

  constructor(
    private readonly model: Model,
    thinks: boolean,
  ) {
    this.#file = new CacheFile("tool-modes", `${model.name} ${thinks}`, FORMAT_VERSION);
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
    const counts = this.#read() ?? (fell ? { since: Date.now(), falls: 0, stands: 0 } : undefined);
    if (!counts || (!fell && successes.unguided === 0)) return;
    counts[fell ? "falls" : "stands"]++;
    this.#file.tryToWrite(counts);
  }

  #read(): Counts | undefined {
    const counts = this.#file.read() as Counts | undefined;
    return counts && Date.now() - counts.since < LAPSES_MS ? counts : undefined;
  }
}
