// Has the model write a query, and mend it.
import { AgentError, type Context, counted, type Message, type ReadRequest, type ReadResult } from "#plugin-api";
import { askFor } from "../ask.ts";
import { asLines, checkedReply, wordResult } from "./answer.ts";
import { absence, doubtsOn, nearMissOf } from "./doubts.ts";
import type { FewShot } from "./examples.ts";
import { foldCase } from "./functions.ts";
import { notesOn } from "./load.ts";
import { MOST_ROWS, type Result, runQuery, type Store } from "./run.ts";

export interface Subject {
  fewShot: FewShot;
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
  /** Says which value the query has nearly found, where it has found nothing. */
  nearMiss?: string;
}

const MOST_TRIES = 3;
const SQL_TOKENS = 300;

const asReply = (sql: string): Message => ({ role: "assistant", text: `{"sql": ${JSON.stringify(sql)}}` });

const turnsOf = ({ instruction, table, examples }: FewShot): Message[] =>
  examples.flatMap(([question, sql], at) => [
    { role: "user", text: `${at === 0 ? `${instruction}\n\n${table}\n\n` : ""}Question: ${question}` },
    asReply(sql),
  ]);

export async function writeQuery(
  ctx: Context,
  { fewShot, description, columnNames, storeFor, mend = String }: Subject,
  question: string,
  room: number,
): Promise<Query> {
  const examples = turnsOf(fewShot);
  const isRoomy = ctx.countTokens(JSON.stringify(examples)) + ctx.countTokens(description) + SQL_TOKENS < room;
  const earlier = isRoomy ? examples : [];
  let prompt = `${isRoomy ? "Now another one." : fewShot.instruction}\n\n${description}\n\nQuestion: ${question}`;
  /** A query that ran and was sent back. Its result may be the answer all the same. */
  let doubted: Query | undefined;
  for (let tries = 1; ; tries++) {
    const written = await askFor(ctx, "sql", { prompt, maxTokens: SQL_TOKENS, messages: earlier });
    const sql = mend(written.replace(/[\s;}]+$/, ""));
    const store = await storeFor(sql);
    const result = await runQuery(store, sql, ctx.signal);
    let fault: string;
    if ("rows" in result) {
      const doubts = !doubted && tries < MOST_TRIES && (await doubtsOn(store, result, question, ctx.signal));
      // What the question itself names, and no row has, is told even if the model has put another value in its place.
      const asked = doubted?.missing.filter(({ text }) => foldCase(question).includes(foldCase(text))) ?? [];
      const query = { ...result, sql, nearMiss: await nearMissOf(store, result, ctx.signal) };
      if (!doubts) return { ...query, absent: [...asked, ...result.missing].map(absence) };
      [doubted, fault] = [{ ...query, absent: result.missing.map(absence) }, doubts];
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
    ctx.notice(`The query is written again. ${sql}: ${fault}`, "query_retry");
    earlier.push({ role: "user", text: prompt }, asReply(sql));
    prompt = `${fault}${"error" in result ? "\nWrite another query." : ""}\nQuestion: ${question}`;
  }
}

/** The result for the model or for the user. `opening` starts the note. */
export async function resultOf(
  ctx: Context,
  query: Query,
  question: string,
  room: number,
  opening: string,
): Promise<ReadResult> {
  const { sql, columns, rows, isCut, uses, absent, nearMiss } = query;
  for (const note of new Set([...uses.flatMap(notesOn), ...absent])) ctx.notice(note, "table_assumed");
  if (isCut) ctx.notice(`The query gives more than ${MOST_ROWS} rows, and only those are kept.`, "result_cut");
  const text = `This query was run on all the rows:\n${sql}\n\nIts result${rows.length === 0 ? " is empty: no row matches." : `:\n${asLines(query)}`}`;
  const shown = text.slice(0, ctx.endOfPiece(text, room));
  const note = `${opening}, and this gave ${counted(rows.length, "row")}: ${sql}`;
  if (nearMiss) {
    const unanswered = (): string => {
      ctx.fail("The query found nothing, though near values exist. Name one of them in the prompt.", "unfinished");
      return nearMiss;
    };
    const told = `This query found nothing:\n${sql}\n\n${nearMiss}`;
    return {
      text: told,
      note,
      answer: async () => unanswered(),
      checkReply: unanswered,
      query: { sql, columns, rows },
    };
  }
  return {
    text: shown === text ? text : `${shown}\n(The result has more rows than are shown.)`,
    note,
    isWhole: !isCut,
    isCut: shown !== text,
    answer: () => wordResult(ctx, query, question, shown === text ? text : undefined),
    checkReply: (reply) => checkedReply(reply, query, question),
    query: { sql, columns, rows },
  };
}

/** Gives nothing in place of a failed query, where nobody has asked for one and the model can have the input whole. */
export const orDecline = (
  { mayDecline }: ReadRequest,
  ctx: Context,
  reading: Promise<ReadResult | undefined>,
): Promise<ReadResult | undefined> =>
  reading.catch((error) => {
    if (!(mayDecline && error instanceof AgentError && /^(input_too_long|model_failed)$/.test(error.code))) throw error;
    ctx.notice(
      `${error.message.split("\n")[0]} The model gets the input whole, and must calculate by itself.`,
      "query_failed",
    );
    return undefined;
  });

/** A query that rests on a guess gives way to reading the input whole. Where that cannot be, the user is told. */
export function unlessGuessed(
  ctx: Context,
  { mayDecline, purpose }: ReadRequest,
  result: ReadResult,
  guess: string,
): ReadResult | undefined {
  if (mayDecline) return undefined;
  if (purpose !== "answer") return result;
  ctx.notice(`${guess} To have each row judged, use --overflow pick or --each.`, "table_assumed");
  return { ...result, isWhole: false };
}
