// Questions with their queries, which go ahead of the real one. They never change, so a server reads them once.

export interface FewShot {
  instruction: string;
  table: string;
  examples: [question: string, sql: string][];
}

export const TABLE_EXAMPLES: FewShot = {
  instruction: 'Write one SQLite SELECT that answers the question about the table, as {"sql": "…"}.',
  table: `Table data, 40 rows
row_no (number): the row's place, from 1
day (date): '2024-03-02', …
ship (text): 'Aurora', 'Nordlys (leased)', …
port (text): 'Bergen', 'Kiel', …
cargo (number): 1200, 85, …
outcome (text): 'OK 2-0', 'Late 1-3', …`,
  examples: [
    ["what is the total number of trips to kiel?", "SELECT count(*) FROM data WHERE port = 'Kiel'"],
    ["which ship had the least cargo?", "SELECT ship FROM data ORDER BY cargo LIMIT 1"],
    [
      "which ship comes after the aurora?",
      "SELECT ship FROM data WHERE row_no = (SELECT row_no FROM data WHERE ship = 'Aurora') + 1",
    ],
    [
      "how many were late with at least 500 tons?",
      "SELECT count(*) FROM data WHERE outcome LIKE 'Late%' AND cargo >= 500",
    ],
    ["where did the last one go?", "SELECT port FROM data ORDER BY row_no DESC LIMIT 1"],
    [
      "how much more did aurora carry than nordlys?",
      "SELECT (SELECT sum(cargo) FROM data WHERE ship = 'Aurora') - (SELECT sum(cargo) FROM data WHERE ship LIKE 'Nordlys%')",
    ],
    [
      "which had more visits, bergen or kiel?",
      "SELECT port FROM data WHERE port IN ('Bergen', 'Kiel') GROUP BY port ORDER BY count(*) DESC LIMIT 1",
    ],
    [
      "who carried the same as aurora?",
      "SELECT ship FROM data WHERE cargo = (SELECT cargo FROM data WHERE ship = 'Aurora') AND ship != 'Aurora'",
    ],
    [
      "how many carried more than nordlys?",
      "SELECT count(*) FROM data WHERE cargo > (SELECT cargo FROM data WHERE ship LIKE 'Nordlys%')",
    ],
    [
      "was there more cargo on trip 3 or 7?",
      "SELECT row_no FROM data WHERE row_no IN (3, 7) ORDER BY cargo DESC LIMIT 1",
    ],
    ["cargo per month", "SELECT strftime('%Y-%m', day) AS month, sum(cargo) FROM data GROUP BY month"],
  ],
};

export const LOG_EXAMPLES: FewShot = {
  instruction:
    'Write one SQLite SELECT that answers the question about the log, as {"sql": "…"}. Copy words from its entries. Select text for what no column has.',
  table: `Table log, 900 rows
time (date): '2024-03-02 08:00:01', …
level (text): 'info', 'error'
text (text): the entry
ip (text): '10.0.0.7', …
printer (text): 'lobby', 'lab'
duration (number, in ms): 120, …
Kinds of entry:
700× Job … printed on printer {printer} for {ip} in {duration}
190× Paper jam in printer {printer}
10× Toner replaced by sam`,
  examples: [
    ["how often did the paper get stuck?", "SELECT count(*) FROM log WHERE text LIKE '%Paper jam%'"],
    [
      "errors between 9 and 10:30?",
      "SELECT count(*) FROM log WHERE level = 'error' AND time BETWEEN '09:00' AND '10:30'",
    ],
    [
      "who printed the most?",
      "SELECT ip, count(*) FROM log WHERE text LIKE '%printed%' GROUP BY ip ORDER BY count(*) DESC LIMIT 1",
    ],
    ["which job was the slowest?", "SELECT text FROM log ORDER BY duration DESC LIMIT 1"],
    ["how many machines used the lab printer?", "SELECT count(DISTINCT ip) FROM log WHERE printer = 'lab'"],
    [
      "when was the toner last changed?",
      "SELECT time FROM log WHERE text LIKE '%Toner replaced%' ORDER BY line DESC LIMIT 1",
    ],
    ["failed jobs before 9am?", "SELECT count(*) FROM log WHERE text LIKE '%Paper jam%' AND time < '09:00'"],
    ["did anyone change the toner? who?", "SELECT text FROM log WHERE text LIKE '%Toner replaced%'"],
    ["busiest hour", "SELECT hour(time) AS hour, count(*) FROM log GROUP BY hour ORDER BY count(*) DESC LIMIT 1"],
  ],
};
