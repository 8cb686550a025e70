import { expect, test } from "bun:test";
import { isSupportedBy } from "../../plugins/readers/tables/answer.ts";
import { queried } from "../support/query.ts";

const TABLE = `City,Price,Late,Sent,Note
Évry,$7.00,1,1/13/2026 9:05,a
Москва,"$1,000,000.10",0,1/31/2026 23:30,b
évry,TBD,0,3/2/2026 10:30,
Lima,$2.50,0,3/3/2026 11:00,81-72
`;

test.each([
  ["SELECT price / 2 FROM data LIMIT 1", "3.5"],
  ["SELECT SUM(late) / COUNT(*) * 100 FROM data", "25"],
  ["SELECT max(price) - 1000000, -min(price) * 1.1, 1 + 2 * -3, 7 % 4 FROM data", "0.1|-2.75|-5|3"],
  ["SELECT sum(CASE WHEN late = 1 THEN price * 3 ELSE 0 END) / 2 FROM data", "10.5"],
  ["SELECT sum(late) OVER (ORDER BY row_no ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) / 2 FROM data", "0.5\n0.5\n0\n0"],
  ["SELECT count(*) FROM data WHERE city LIKE '%ÉVRY%'", "2"],
  ["SELECT count(*) FROM data WHERE lower(city) = 'москва'", "1"],
  ["SELECT count(*) FROM data WHERE city IN ('МОСКВА', 'LIMA')", "2"],
  ["SELECT city, count(*) FROM data GROUP BY city ORDER BY 2 DESC LIMIT 1", "Évry|2"],
  ["SELECT count(*) FROM data WHERE note != 'a'", "3"],
  ["SELECT city, price FROM data ORDER BY price LIMIT 1", "Lima|$2.50"],
  ["SELECT max(price), min(sent) FROM data", "$1,000,000.10|1/13/2026 9:05"],
  ["SELECT city FROM data WHERE price = 'tbd'", "évry"],
  ["SELECT city FROM data WHERE price > '$1,000'", "Москва"],
  ["SELECT price FROM (SELECT city, price FROM data) WHERE city = 'lima'", "$2.50"],
  ["SELECT count(*) FROM data WHERE sent BETWEEN '2026-01-01' AND '2026-01-31'", "2"],
  ["SELECT count(*) FROM data WHERE sent BETWEEN '10:00' AND '11:00'", "2"],
  ["SELECT count(*) FROM data WHERE sent = '3/2/2026' OR sent = 'January 13, 2026'", "2"],
  ["SELECT count(*) FROM data WHERE strftime('%m', sent) = 3 AND month(sent) = '03' AND year(sent) = 2026", "2"],
  ["SELECT city FROM data WHERE row_no = (SELECT row_no FROM data WHERE city = 'Москва') + 1", "évry"],
  ["SELECT a.city FROM data a JOIN data AS b ON a.row_no = b.row_no + 1 WHERE b.price = 7", "Москва"],
  ["SELECT sum(price) FROM data WHERE late > 5", ""],
])("%s gives %j", async (sql, cells) => {
  expect(await queried(TABLE, sql)).toMatchObject({ cells });
});

test.each([
  ["SELECT sum(city) FROM data", "'Évry' is a text"],
  ["SELECT note + 1 FROM data WHERE city = 'Lima'", "'81-72' is a text"],
  ["SELECT CAST(note AS INTEGER) FROM data", "is a text"],
  ["SELECT round(note) FROM data", "is a text"],
  ["SELECT count(*) FROM data WHERE note > 3", "is a text"],
  ["SELECT max(sent) - min(sent) FROM data", "julianday"],
  ["SELECT strftime('%m', note) FROM data", "holds no dates"],
  ["SELECT count(*) FROM data WHERE sent > 'soon'", "'soon' is none"],
  ['SELECT sum("Amount in EUR") FROM data', "no such column"],
  ['SELECT count(*) FROM data WHERE "Town" IS NOT NULL', "no such column"],
])("%s is an error", async (sql, error) => {
  expect((await queried(TABLE, sql)).error).toContain(error);
});

test("a result's columns have the names that the model gave", async () => {
  expect((await queried(TABLE, "SELECT sum(price)/2, city AS town FROM data")).columns).toEqual([
    "sum(price)/2",
    "town",
  ]);
});

test.each([
  ["Oslo sold $1,204.50 in 2025.", ["$1204.50"], true],
  ["The mean is 3.33.", ["3.33333333333333"], true],
  ["It was Boaz Sharabi.", ["Boaz Sharabi"], true],
  ["Oslo sold 1,240.50.", ["1204.5"], false],
  ["About 1,205.", ["1204.5"], false],
  ["1204.5, from 17 orders.", ["1204.5"], false],
  ["There are 2025.", ["7"], false],
  ["There are eight.", ["7"], false],
  ["The balance is 7.", ["-7"], false],
  ["Oslo sold €1204.50.", ["$1204.50"], false],
  ["It was Lima.", ["Oslo"], false],
])("whether %j may stand for %j is %s", (sentence, cells, stands) => {
  expect(isSupportedBy(sentence, cells, "total for Oslo in 2025?")).toBe(stands);
});

test("a ranking passes over rows with no value, and a figure of all rows has no one row's name", async () => {
  const table = "who,x\nann,1\n,2\n,3\n";
  expect((await queried(table, "SELECT who FROM data GROUP BY who ORDER BY count(*) DESC LIMIT 1")).cells).toBe("ann");
  expect((await queried(table, "SELECT who, count(*) FROM data")).error).toContain("Add GROUP BY who");
});
