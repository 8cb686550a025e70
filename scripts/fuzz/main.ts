// Looks for texts that crash one of our parsers, or take it more than linear time.
//   npm run fuzz [-- --seconds N --seed N --only PARSER]
import { parseArgs } from "node:util";
import * as fc from "fast-check";
import { PARSERS, type Parser, type Pumped, parseOrRefuse, pumped } from "./parsers.ts";

const LENGTHS = [3000, 12_000, 48_000, 192_000];
/** Of the time, for four times the text. Linear is 4, and quadratic is 16. */
const MOST_GROWTH = 9;
/** A text that takes less is not tried at the next length. */
const QUICK_MS_PER_CHARACTER = 0.0002;
const TELLING_MS = 60;
const MOST_FINDINGS = 6;

const { values } = parseArgs({
  options: {
    seconds: { type: "string", default: "10" },
    seed: { type: "string", default: "1" },
    only: { type: "string" },
  },
});

function textsFor({ seeds }: Parser): fc.Arbitrary<Pumped> {
  const place = fc
    .tuple(fc.constantFrom(...seeds), fc.noBias(fc.nat()))
    .map(([seed, at]) => ({ seed, at: at % (seed.length + 1) }));
  const slice = fc
    .tuple(place, fc.constantFrom(1, 1, 1, 2, 3, 5, 12, 40))
    .map(([{ seed, at }, length]) => seed.slice(at, at + length));
  const part = fc.oneof(
    { arbitrary: slice, weight: 4 },
    fc.constantFrom(" ", "\n", "\t", "0", "\0", "\ud800", "é", "__proto__"),
  );
  const piece = fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => parts.join("") || " ");
  return fc
    .tuple(place, piece, fc.constantFrom("rest", "rest", "", "!"))
    .map(([{ seed, at }, piece, end]) => [seed.slice(0, at), piece, end === "rest" ? seed.slice(at) : end]);
}

async function timeOf(parser: Parser, text: string): Promise<number> {
  const start = performance.now();
  await parseOrRefuse(parser, text);
  return performance.now() - start;
}

async function faultOf(parser: Parser, shape: Pumped): Promise<string | undefined> {
  try {
    await parseOrRefuse(parser, pumped(shape, 1));
    let before = Infinity;
    for (const length of LENGTHS) {
      const text = pumped(shape, length);
      const first = await timeOf(parser, text);
      if (first < length * QUICK_MS_PER_CHARACTER) return undefined;
      // The collector or another process may have taken the time, so the growth must hold for one more step.
      const last =
        first > Math.max(TELLING_MS, before * MOST_GROWTH) && (await timeOf(parser, pumped(shape, 4 * length)));
      if (last && last > first * MOST_GROWTH)
        return `${first.toFixed(0)} ms at ${length} characters grow to ${last.toFixed(0)}`;
      if (first > TELLING_MS && before < Infinity) return undefined;
      before = first;
    }
  } catch (error) {
    return String((error as Error).stack)
      .split("\n", 2)
      .join(" ");
  }
}

for (const [name, parser] of Object.entries(PARSERS).filter(([name]) => name === (values.only ?? name))) {
  const end = performance.now() + 1000 * Number(values.seconds);
  let [tried, found] = [0, 0];
  for (let round = 0; performance.now() < end && found < MOST_FINDINGS; round++)
    for (const shape of await fc.sample(textsFor(parser), { seed: 1e6 * Number(values.seed) + round, numRuns: 5 })) {
      const fault = await faultOf(parser, shape);
      tried++;
      if (fault) console.log(`${name}: ${fault}: ${JSON.stringify(shape)}`);
      found += Number(!!fault);
    }
  console.log(`${name}: ${tried} texts, ${found} faults`);
  if (found > 0) process.exitCode = 1;
}
