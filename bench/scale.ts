// How time and memory grow with the input, as whole processes against an Ollama that answers at once.
// A word after the command picks the cases that have it in their name.

import { join } from "node:path";
import { compile } from "../build.ts";
import { sshd } from "./reading/logs.ts";
import { sales } from "./reading/questions.ts";
import { type Drawn, pdf, pptx, textShape, xlsx } from "./support/documents.ts";
import { instantOllama } from "./support/instant-ollama.ts";
import { AGENT, scratchFolder, weighRun } from "./support/measure.ts";

await compile();

const LINE = "2026-01-01 12:00:00 INFO worker finished its job in good time\n";

const ollama = instantOllama();
const folder = scratchFolder();
const env = { ...process.env, XDG_STATE_HOME: folder };
const stdin = (): Blob => Bun.file(join(folder, "input"));

/** Writes what a run needs at some size, and gives its flags. */
type Case = (size: number) => Promise<string[]>;

const piped =
  (text: (size: number) => string | Uint8Array, ...flags: string[]): Case =>
  async (size) => {
    await Bun.write(join(folder, "input"), text(size));
    return flags;
  };

const session: Case = async (turns) => {
  const messages = [
    { role: "user", text: LINE },
    { role: "assistant", text: "Noted." },
  ];
  await Bun.write(join(folder, "agent/sessions/long.jsonl"), `${JSON.stringify({ v: 1, messages })}\n`.repeat(turns));
  return ["--session", "long", "--no-stdin"];
};
const lines = piped((count) => Array.from({ length: count }, (_, at) => `${at} ${LINE}`).join(""), "--each");
const inParts = piped((bytes) => LINE.repeat(bytes / LINE.length), "--overflow", "combine", "--max-parts", "99999");
/** A sample is made once and repeated, since making 50 MB would take longer than reading it. */
const repeated = (sample: string, bytes: number): string => sample.repeat(Math.round(bytes / sample.length));
const prose = await Bun.file(join(import.meta.dir, "../docs/plugins.md")).text();
const [header, ...orders] = sales().text.split(/(?<=\n)/);
const searched = piped(
  (bytes) => repeated(prose, bytes),
  "--overflow",
  "search",
  "which hook sees a denied call first?",
);
const folded = piped(
  (bytes) => repeated(sshd(20_000), bytes),
  "--overflow",
  "fold",
  "how many failed logins for root?",
);
const queried = piped((bytes) => header + repeated(orders.join(""), bytes), "--overflow", "query", "total by city");
const cellsOf = (row = ""): (string | number)[] =>
  row
    .trim()
    .split(",")
    .map((cell) => Number(cell) || cell);
const workbook = piped(
  (rows) =>
    xlsx({ data: [cellsOf(header), ...Array.from({ length: rows }, (_, at) => cellsOf(orders[at % orders.length]))] }),
  "--overflow",
  "query",
  "total by city",
);
const deck = piped(
  (count) =>
    pptx(
      Array.from({ length: count }, (_, at) =>
        textShape(
          ...page(at)
            .slice(0, 8)
            .map(([, , text]) => text),
        ),
      ),
    ),
  "--overflow",
  "search",
  "which worker has finished?",
);
const page = (number: number): Drawn[] =>
  Array.from({ length: 50 }, (_, at) => [
    20,
    750 - 14 * at,
    `Line ${at} of page ${number} says that the worker has finished its job in good time.`,
  ]);
const book = piped(
  (pages) => pdf(...Array.from({ length: pages }, (_, at) => page(at))),
  "--overflow",
  "search",
  "what is on page 70?",
);
const quotedCells = piped((rows) => `id,note\n${'1,"a, ""b""\nc"\n'.repeat(rows)}`, "--each", "--input", "csv");
const tallCell = piped(
  (bytes) => `id,note\n1,"${'a ""b""\n'.repeat(bytes / 8)}"\n`,
  "--each",
  "--input",
  "csv",
  "--overflow",
  "head",
);
const longLine = piped((bytes) => "word ".repeat(bytes / 5), "--each", "--overflow", "head");

const commandOf = (flags: string[]): string[] => [
  AGENT,
  "--no-config",
  "-q",
  "-m",
  "instant",
  "--host",
  ollama.url.origin,
  ...flags,
  "label",
];

/** The longest wait from a SIGTERM to the exit, over several moments of the run. */
async function slowestStop(prepare: () => Promise<string[]>, wholeMs: number): Promise<number> {
  let slowest = 0;
  for (const share of [0.1, 0.3, 0.5, 0.7]) {
    const child = Bun.spawn(commandOf(await prepare()), { env, stdio: [stdin(), "ignore", "ignore"] });
    await Bun.sleep(Math.min(wholeMs, 3000) * share);
    const sent = performance.now();
    child.kill("SIGTERM");
    await child.exited;
    slowest = Math.max(slowest, performance.now() - sent);
  }
  return slowest;
}

const CASES: [string, Case, number][] = [
  ["--each over 100,000 lines", lines, 100_000],
  ["60 MB in parts", inParts, 60e6],
  ["50 MB of text, searched", searched, 50e6],
  ["50 MB of log, folded and queried", folded, 50e6],
  ["50 MB of table, queried", queried, 50e6],
  ["A workbook of 100,000 rows, queried", workbook, 100_000],
  ["A PDF of 1,000 pages, searched", book, 1000],
  ["1,000 slides, searched", deck, 1000],
  ["A session of 10,000 turns", session, 10_000],
  ["20,000 CSV rows with quoted cells", quotedCells, 20_000],
  ["One quoted cell of 20 MB", tallCell, 20e6],
  ["One line of 60 MB", longLine, 60e6],
];

console.log("| Input | Seconds | Over a tenth of it | Peak MiB | Over a tenth of it | SIGTERM to exit, ms |");
console.log("|---|---|---|---|---|---|");
for (const [name, prepare, size] of CASES.filter(([name]) => name.includes(process.argv[2] ?? ""))) {
  const weigh = async (at: number): ReturnType<typeof weighRun> =>
    weighRun({ command: commandOf(await prepare(at)), stdin: stdin(), env });
  const [tenth, whole] = [await weigh(size / 10), await weigh(size)];
  const stop = await slowestStop(() => prepare(size), whole.ms);
  const time = `${(whole.ms / 1000).toFixed(2)} | ${(whole.ms / tenth.ms).toFixed(1)}`;
  console.log(
    `| ${name} | ${time} | ${whole.mib.toFixed(0)} | ${(whole.mib / tenth.mib).toFixed(1)} | ${stop.toFixed(0)} |`,
  );
}
await ollama.stop(true);
