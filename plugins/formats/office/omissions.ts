import { counted, shorten } from "#plugin-api";

const LONGEST_DESCRIPTION = 200;

/** What a file shows or holds, and the model does not get. */
export class Omissions {
  /** By the name of each kind of thing, in the singular. */
  readonly counts: Record<string, number> = {};

  /** What is counted here is counted in `whole` too. */
  constructor(private readonly whole?: Omissions) {}

  add(noun: string, count = 1): void {
    if (count > 0) this.counts[noun] = (this.counts[noun] ?? 0) + count;
    this.whole?.add(noun, count);
  }

  /** Counts it, and gives what stands in its place. */
  mark(noun: string, description = ""): string {
    this.add(noun);
    const told = shorten(description.replace(/\s+/g, " ").trim(), LONGEST_DESCRIPTION);
    return `[${noun}${told && `: ${told}`}]`;
  }

  /** For the model, where the things have no place in the text. */
  toString(): string {
    const things = Object.entries(this.counts).map(([noun, count]) => counted(count, noun));
    return things.length > 0 ? `[Left out: ${things.join(", ")}]` : "";
  }
}
