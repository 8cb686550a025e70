// Questions on long input: whether they come out right, and what the model had to read.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Config, createAgent, type Plugin, type ResultEvent } from "pipe-agent";
import { instantOllama } from "../support/instant-ollama.ts";
import { reportDocuments } from "./documents.ts";
import { reportOffice } from "./office.ts";
import { reportPublicFiles } from "./public-files.ts";
import { publicLogQuestions } from "./public-logs.ts";
import { csvQuestions, logQuestions, type Question, tableQuestions, textQuestions } from "./questions.ts";
import { reportWays } from "./ways.ts";

const USAGE = `Usage: npm run bench:reading -- logs | table | ways | FOLDER | TABLES.jsonl | public-logs FOLDER | public-files FOLDER | documents FOLDER | office FOLDER [options]
  --model NAME     without it, a FOLDER's questions show only whether the answer's passage is sent
  --overflow WAY   default auto
  --only REGEX     the questions whose id matches
  --timeout S      for each question; default 300`;
const PASSAGE_WITHIN_TOKENS = 2500;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    overflow: { type: "string" },
    only: { type: "string", default: "" },
    timeout: { type: "string", default: "300" },
  },
});
const [what, where = what] = positionals;
const isChosen = ({ id }: Question): boolean => new RegExp(values.only).test(id);
const folder = (): string => resolve(process.env.INIT_CWD ?? ".", where ?? "");

async function run(config: Config, { id, prompt, text }: Question): Promise<ResultEvent> {
  const agent = createAgent({ overflow: values.overflow, temperature: 0, timeout: Number(values.timeout), ...config });
  try {
    for await (const event of agent.run({ prompt, attachments: [{ name: "stdin", text }] })) {
      if (event.type === "notice" && event.code === "query_retry" && id.startsWith("tune"))
        console.error(event.message);
      if (event.type === "result") return event;
    }
    throw new Error("The run gave no result.");
  } finally {
    await agent.close();
  }
}

/** The model never knows, so the search goes on, and every request's tokens count until the passage is in one. */
async function reportPassages(): Promise<void> {
  const ollama = instantOllama();
  const rows: { kind: string; isSent: boolean; tokens: number }[] = [];
  for (const question of (await textQuestions(folder())).filter(isChosen)) {
    const row = { kind: `${question.name} | ${question.id.split("_")[0]}`, isSent: false, tokens: 0 };
    const watch: Plugin = {
      name: "watch",
      wrapModel({ messages }, _next, ctx) {
        const sent = messages.map(({ text }) => text).join("\n");
        row.tokens += ctx.countTokens(sent);
        row.isSent = row.tokens <= PASSAGE_WITHIN_TOKENS && sent.includes(question.near);
        if (row.isSent || row.tokens > PASSAGE_WITHIN_TOKENS) ctx.stop("It is decided.");
        return { text: "{}", thinking: "", calls: [], isCut: false };
      },
    };
    await run({ host: ollama.url.origin, model: "instant", overflow: "search", plugins: [watch] }, question);
    if (!row.isSent && question.id.startsWith("tune")) console.error(`missed: ${question.prompt}`);
    rows.push(row);
  }
  await ollama.stop(true);
  console.log(`| Text | Half | Sent within ${PASSAGE_WITHIN_TOKENS} tokens | Mean tokens |\n|---|---|---|---|`);
  for (const [kind, group] of Map.groupBy(rows, ({ kind }) => kind)) {
    const mean = Math.round(group.reduce((sum, { tokens }) => sum + tokens, 0) / group.length);
    console.log(`| ${kind} | ${group.filter(({ isSent }) => isSent).length}/${group.length} | ${mean} |`);
  }
}

async function reportAnswers(questions: Question[]): Promise<void> {
  console.log("| Question | Right | Way | Exit | Prompt tokens | Seconds |\n|---|---|---|---|---|---|");
  let [right, cited, strange] = [0, 0, 0];
  for (const question of questions) {
    const {
      text,
      reading,
      exitCode,
      usage,
      ms,
      sources = [],
    } = await run({ model: values.model, maxTokens: 200 }, question);
    const isRight = question.isRight(text);
    right += Number(isRight);
    cited += Number(isRight && question.isRight(sources[0]?.quote ?? ""));
    strange += sources.filter(({ quote }) => !question.text.includes(quote)).length;
    console.log(
      `| ${question.id} | ${isRight ? "yes" : "no"} | ${reading?.way} | ${exitCode} | ${usage.input} | ${Math.round(ms / 1000)} |`,
    );
    if (question.id.startsWith("tune"))
      console.error(`${question.prompt}\n${reading?.sql ?? ""}\n${text.slice(0, 400)}\n${JSON.stringify(sources)}\n`);
  }
  console.log(`${right} of ${questions.length} are right, and the first source holds ${cited} of those.`);
  console.log(`${strange} sources are not in the input word for word.`);
}

const own: Record<string, (() => Question[]) | undefined> = { logs: logQuestions, table: tableQuestions };
if (!what || ((own[what] || what === "ways") && !values.model)) {
  console.error(USAGE);
  process.exit(2);
}
if (what === "ways") await reportWays(values.model ?? "");
else if (what === "public-files") await reportPublicFiles(folder());
else if (what === "documents") await reportDocuments(folder());
else if (what === "office") await reportOffice(folder(), new RegExp(values.only));
else if (what === "public-logs") await reportAnswers((await publicLogQuestions(folder())).filter(isChosen));
else if (what.endsWith(".jsonl")) await reportAnswers((await csvQuestions(folder())).filter(isChosen));
else if (values.model) await reportAnswers((own[what]?.() ?? (await textQuestions(folder()))).filter(isChosen));
else await reportPassages();
