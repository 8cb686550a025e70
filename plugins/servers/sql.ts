import { opensAsError, type Plugin } from "#plugin-api";
import { effectOf, statementsOf } from "../lib/sql/calls.ts";

const OPENING_CHARACTERS = 300;
/** Some drivers give a database's message without the word "error". */
const POSTGRES_DETAIL = /^(LINE \d+|DETAIL|HINT): /m;
const ROW_COUNT =
  /(?:affected.?rows|rows?.?affected|row.?count|changes)\W{1,4}(\d+)|(\d+) rows?(?:\(s\))? affected|^(?:UPDATE|DELETE|INSERT \d+) (\d+)\s*$/i;

/** On any server, a `SELECT` counts as a read, and a change is reported with its table and its rows. Always on. */
export const sql = (): Plugin => ({
  name: "sql",
  order: "pre",

  describeCall(call, text) {
    const statements = statementsOf(call);
    if (statements.length === 0) return undefined;
    const opening = text.slice(0, OPENING_CHARACTERS);
    const [only, other] = statements.filter(({ effect }) => effect === "change");
    const count = !other && /^(INSERT|UPDATE|DELETE)$/.test(only?.verb ?? "") && ROW_COUNT.exec(opening);
    return {
      effect: effectOf(statements),
      targets: statements.flatMap(({ table }) => table ?? []),
      verb: only?.verb,
      rows: count ? Number(count.slice(1).join("")) : undefined,
      isError: opensAsError(text) || POSTGRES_DETAIL.test(opening),
    };
  },
});
