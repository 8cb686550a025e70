// Has the model write a query, and mend it.
import { AgentError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import type { Message } from "../../core/messages.ts";
import type { RunContext } from "../../core/run-context.ts";
import { askFor } from "../ask.ts";
import { asAttachments, type Digest } from "../digest.ts";
import { partEnd } from "../split.ts";
import { absence, doubtsOn } from "./doubts.ts";
import type { Lesson } from "./examples.ts";
import { foldCase } from "./functions.ts";
import { notesOn } from "./load.ts";
import { MOST_ROWS, type Result, runQuery, type Store } from "./run.ts";
import { asLines, settled, wordResult } from "./wording.ts";

export interface Subject {
  lesson: Lesson;
  /** What the model is told of the tables. */
  description: string;
  columnNames: string[];
  /** Undoes what the description may have led the model to write. */
  mend?(sql: string): string;
  /** The tables, with at least the columns that a statement names. */
  storeFor(sql: string): Store | Promise<Store>;
}

export interface Query extends Result {
  sql: string;
  /** Says which texts no row has. */
  absent: string[];
}

const MOST_TRIES = 3;
const SQL_TOKENS = 300;

const asReply = (sql: string): Message => ({ role: "assistant", text: `{"sql": ${JSON.stringify(sql)}}` });

const turnsOf = ({ order, table, examples }: Lesson): Message[] =>
  examples.flatMap(([question, sql], at) => [
    { role: "user", text: `${at === 0 ? `${order}\n\n${table}\n\n` : ""}Question: ${question}` },
    asReply(sql),
  ]);

export async function writeQuery(
  context: RunContext,
  { lesson, description, columnNames, storeFor, mend = String }: Subject,
  question: string,
  room: number,
): Promise<Query> {
  const { run, meter } = context;
  const examples = turnsOf(lesson);
  const isRoomy = meter.request(examples, []) + meter.text(description) + SQL_TOKENS < room;
  const earlier = isRoomy ? examples : [];
  let prompt = `${isRoomy ? "Now another one." : lesson.order}\n\n${description}\n\nQuestion: ${question}`;
  /** A query that ran and was sent back. Its result may be the answer all the same. */
  let doubted: Query | undefined;
  for (let tries = 1; ; tries++) {
    const written = await askFor(context, { prompt, attachments: [] }, "sql", SQL_TOKENS, earlier);
    const sql = mend(written.replace(/[\s;}]+$/, ""));
    const store = await storeFor(sql);
    const result = await runQuery(store, sql, run.signal);
    let fault: string;
    if ("rows" in result) {
      const doubts = !doubted && tries < MOST_TRIES && (await doubtsOn(store, result, question, run.signal));
      // What the question itself names, and no row has, is told even if the model has put another value in its place.
      const asked = doubted?.missing.filter(({ text }) => foldCase(question).includes(foldCase(text))) ?? [];
      if (!doubts) return { ...result, sql, absent: [...asked, ...result.missing].map(absence) };
      [doubted, fault] = [{ ...result, sql, absent: result.missing.map(absence) }, doubts];
    } else
      fault = /^no such column/.test(result.error)
        ? `${result.error}. The columns are ${columnNames.join(", ")}.`
        : result.error;
    if (tries === MOST_TRIES && doubted) return doubted;
    if (tries === MOST_TRIES)
      throw new AgentError(
        "model_failed",
        `The model wrote no query that runs, in ${MOST_TRIES} tries. The last: ${fault}\nName the columns in the prompt, or use --overflow pick.`,
      );
    run.notice("query_retry", `The query is written again. ${sql}: ${fault}`);
    earlier.push({ role: "user", text: prompt }, asReply(sql));
    prompt = `${fault}${"error" in result ? "\nWrite another query." : ""}\nQuestion: ${question}`;
  }
}

/** The result for the model or for the user. `opening` starts the note. */
export async function digestOf(
  context: RunContext,
  query: Query,
  question: string,
  room: number,
  opening: string,
): Promise<Digest> {
  const { run, meter } = context;
  const { sql, columns, rows, isCut, uses, absent } = query;
  for (const note of new Set([...uses.flatMap(notesOn), ...absent])) run.notice("table_assumed", note);
  if (isCut) run.notice("result_cut", `The query gives more than ${MOST_ROWS} rows, and only those are kept.`);
  const text = `This query was run on all the rows:\n${sql}\n\nIts result${rows.length === 0 ? " is empty: no row matches." : `:\n${asLines(query)}`}`;
  const shown = text.slice(0, partEnd(text, 0, room, meter));
  return {
    attachments: asAttachments(shown === text ? text : `${shown}\n(The result has more rows than are shown.)`),
    note: `${opening}, and this gave ${counted(rows.length, "row")}: ${sql}`,
    isWhole: !isCut,
    isCut: shown !== text,
    answer: () => wordResult(context, query, question, shown === text ? text : undefined),
    settle: (reply) => settled(reply, query, question),
    query: { sql, columns, rows },
  };
}
