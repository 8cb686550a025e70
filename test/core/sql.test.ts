import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseSql } from "../../plugins/lib/sql/statements.ts";
import { SEEDED } from "../support/arbitrary.ts";

const takesAll = (sql) => parseSql(sql).some(({ isWholeTable }) => isWholeTable);

test.each([
  "DELETE FROM users",
  "/* tidy */ delete from users -- where id = 1",
  "DELETE FROM users # WHERE id = 1",
  "DELETE FROM users WHERE 1=1",
  "DELETE FROM users WHERE (true) RETURNING id",
  "DELETE FROM users WHERE id = 7 OR 'a' = 'a'",
  "DELETE FROM users WHERE id = id",
  "DELETE FROM users WHERE name LIKE '%'",
  "UPDATE orders SET note = ' WHERE id = 7'",
  "UPDATE orders SET n = (SELECT max(n) FROM stock WHERE id = 1)",
  "SELECT 1; DROP TABLE orders",
  String.raw`SELECT 'a\'b'; DROP TABLE orders; -- '`,
  "DROP DATABASE shop",
  "TRUNCATE users",
  "ALTER TABLE users DROP COLUMN mail",
  "CREATE OR REPLACE TABLE users AS SELECT 1",
  "WITH gone AS (DELETE FROM users RETURNING id) SELECT count(*) FROM gone",
  "WITH a AS (SELECT 1 WHERE x = 1) DELETE FROM users",
  "EXPLAIN ANALYZE DELETE FROM users",
  "BEGIN; DELETE FROM users; COMMIT",
  "DO $$ BEGIN DELETE FROM users; END $$",
])("%s takes in a whole table", (sql) => expect(takesAll(sql)).toBe(true));

test.each([
  ["DELETE FROM users WHERE id = 7", "change", "users"],
  ["DELETE FROM users WHERE 1=1 AND (id = 7 OR id BETWEEN 8 AND 9)", "change", "users"],
  [`UPDATE "my orders" SET note = 'a; DROP TABLE b' WHERE lower(name) = 'bob'`, "change", "my orders"],
  ["UPDATE shop.orders SET n = 1 WHERE [order id] IN (SELECT id FROM late)", "change", "shop.orders"],
  ["INSERT INTO users (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 2", "change", "users"],
  ["CREATE TABLE IF NOT EXISTS a (b INT REFERENCES c ON DELETE CASCADE)", "change", "a"],
  ["ALTER TABLE users DROP CONSTRAINT one", "change", "users"],
  ["DROP INDEX by_name", "change", "by_name"],
  ["WITH a AS (SELECT 1) SELECT replace(b, 'x', 'y') FROM a", "read", undefined],
  ["EXPLAIN DELETE FROM users", "read", undefined],
  ["CALL tidy_up()", "unknown", undefined],
])("%s is a %s of %p, and spares the table", (sql, effect, table) => {
  expect(parseSql(sql)).toMatchObject([{ effect, table, isWholeTable: false }]);
});

test("no text that is quoted in a statement changes what the statement is", () => {
  const pieces = fc.array(
    fc.constantFrom("'", ";", "--", "/*", "(", ")", '"', " WHERE a = 1", "DROP TABLE t", "\n", "#"),
  );
  fc.assert(
    fc.property(pieces, (parts) => {
      const text = `'${parts.join("").replaceAll("'", "''")}'`;
      expect([takesAll(`UPDATE t SET a = ${text}`), takesAll(`UPDATE t SET a = ${text} WHERE b = 1`)]).toEqual([
        true,
        false,
      ]);
    }),
    SEEDED,
  );
});
