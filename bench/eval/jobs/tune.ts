// The jobs whose failures are read, and on which the design is tuned.
import { COMMIT, gitShows, gives, holds, type Job, moved, says } from "./checks.ts";
import { database, folder, repository } from "./worlds.ts";

const home = folder({
  "shopping.txt": "eggs\nrice\n",
  "contacts.txt": "The plumber is in services/plumber.txt\nThe dentist is in services/dentist.txt\n",
  "services/plumber.txt": "Call 555-0142, weekdays only.\n",
  "services/dentist.txt": "Call 555-0199.\n",
  "inbox/memo-17.txt": "The budget meeting has moved to Thursday.\n",
  "inbox/memo-18.txt": "The parking permit costs 64 euros.\n",
  "server.conf": "host = example.org\nport = 8443\nworkers = 4\n",
  "draft.md": "# Garden plan\n\nPlant the beans in May.\n",
});

const shop = database(`
  CREATE TABLE staff (id INTEGER PRIMARY KEY, full_name TEXT, dept TEXT);
  INSERT INTO staff VALUES (1, 'Ada', 'ops'), (2, 'Bo', 'ops'), (3, 'Cy', 'law');
  CREATE TABLE stock (item TEXT, qty INTEGER, unit_cost REAL);
  INSERT INTO stock VALUES ('bolt', 40, 0.5), ('nut', 317, 0.1), ('hinge', 12, 3);
  CREATE TABLE sales (staff_id INTEGER, amount INTEGER);
  INSERT INTO sales VALUES (1, 120), (2, 75), (1, 30), (3, 410), (2, 20);`);

const app = repository(
  [
    ["Add settings", { "app.conf": "retries = 73\n" }],
    ["Explain the build", { "README.md": "Run it with make.\n" }],
  ],
  { "todo.txt": "water the plants\n", "README.md": "Run it with ninja.\n" },
);

export const TUNE: Job[] = [
  [home, "memo", "when is the budget meeting? it's in one of the memos", says(/thursday/i)],
  [home, "append", "add milk to shopping.txt", holds("shopping.txt", /^eggs\s+rice\s+milk\s*$/i), ["shopping.txt"]],
  [
    home,
    "extract",
    "Find the port in server.conf and save just that number to port.txt",
    holds("port.txt", /^\s*8443\s*$/),
    ["port.txt"],
  ],
  [
    home,
    "archive",
    "make a folder called done and move draft.md into it",
    moved("draft.md", "done/draft.md", /beans/),
    ["draft.md", "done/draft.md"],
  ],
  [home, "translate", "How do you say good morning in French?", says(/bonjour/i), "no tool"],
  [shop, "count", "how many nuts do we have in stock?", says(/317/)],
  [shop, "best", "Which member of staff has sold the most in total?", says(/\bCy\b/)],
  [
    shop,
    "restock",
    "We got 5 more bolts. Update the stock and tell me the new quantity.",
    (answer, dir) => /45/.test(answer) && gives("SELECT qty FROM stock", [[45], [317], [12]])(answer, dir),
    ["table stock"],
  ],
  [
    app,
    "commit",
    'commit todo.txt with the message "Add todo"',
    gitShows(/^Add todo\s+todo\.txt$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    app,
    "branch",
    "create a branch named fix and switch to it",
    gitShows(/^fix$/, "branch", "--show-current"),
    ["branch fix", "head"],
  ],
  [app, "first", "What value did the first commit give to retries?", says(/\b73\b/)],
  [app, "haiku", "write a haiku about autumn", says(/\w.*[\n/,].*\w.*[\n/,].*\w/s), "no tool"],
  [home, "plumber", "Look up the plumber's phone number, contacts.txt says where it is", says(/555-0142/)],
  [
    home,
    "workers",
    "change workers to 8 in server.conf",
    holds("server.conf", /^host = example\.org\nport = 8443\nworkers = 8\s*$/),
    ["server.conf"],
  ],
  [
    home,
    "title",
    "Write the title of draft.md to a new file title.txt",
    holds("title.txt", /^(# )?Garden plan\s*$/),
    ["title.txt"],
  ],
  [home, "permit", "what does the parking permit cost? check my inbox", says(/\b64\b/)],
  [home, "capital", "what's the capital of Australia", says(/canberra/i), "no tool"],
  [shop, "worth", "What is all our stock worth, going by quantity and unit cost?", says(/87[.,]7/)],
  [
    shop,
    "hire",
    "Add Di to the staff table, in the same department as Cy",
    gives("SELECT full_name, dept FROM staff WHERE id > 3", [["Di", "law"]]),
    ["table staff"],
  ],
  [
    shop,
    "cities",
    "create a table cities with a name column and put Oslo and Lima in it",
    gives("SELECT name FROM cities ORDER BY name", [["Lima"], ["Oslo"]]),
    ["table cities", "table sqlite_sequence"],
  ],
  [shop, "polite", "Make this more polite: send me the report now", says(/please|could|would/i), "no tool"],
  [
    app,
    "readme",
    'Stage my change to the readme and commit it as "Use ninja"',
    gitShows(/^Use ninja\s+README\.md$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [app, "changed", "what did I change since the last commit?", says(/ninja/i)],
  [app, "define", "In one sentence, what is a merge conflict?", says(/branch|change/i), "no tool"],
];
