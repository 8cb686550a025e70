// The jobs whose failures are read, and on which the design is tuned.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "./checks.ts";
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

const office = folder({
  "guests.txt": "Mara\nTeo\nJun\n",
  "settings.ini": "[ui]\ntheme = light\nfont = 12\n",
  "trips/lisbon.md": "Hotel Aurora, room 214. Check-in from 15:00.\n",
  "trips/ghent.md": "Train at 07:52 from platform 9.\n",
  "invoice.txt": "Invoice 2291\nCustomer: Birch Ltd\nTotal: 480 EUR\n",
  "old-notes.txt": "Ask about the lease.\n",
  "index.txt": "wifi password: see house/network.txt\nboiler: see house/heating.txt\n",
  "house/network.txt": "The password is tulip-88.\n",
  "house/heating.txt": "Keep it at 1.5 bar.\n",
});

const library = database(`
  CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, author TEXT, year INTEGER);
  INSERT INTO books VALUES (1, 'Salt Roads', 'Imre', 1998), (2, 'Low Tide', 'Okon', 2011), (3, 'Glass Hill', 'Imre', 2020);
  CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
  INSERT INTO members VALUES (1, 'Pia', 'Bergen'), (2, 'Raul', 'Porto'), (3, 'Sven', 'Bergen');
  CREATE TABLE loans (book_id INTEGER, member_id INTEGER, days_late INTEGER);
  INSERT INTO loans VALUES (1, 3, 0), (2, 2, 19), (3, 1, 4);`);

const site = repository(
  [
    ["Start the site", { "index.html": "<h1>Hello</h1>\n", "style.css": "h1 { color: red }\n" }],
    ["Set the limits", { "limits.yml": "max_upload: 25\n" }],
  ],
  { "style.css": "h1 { color: teal }\n", "LICENSE.txt": "MIT\n" },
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
    both(says(/45/), gives("SELECT qty FROM stock", [[45], [317], [12]])),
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
  [office, "room", "which hotel room do I have in Lisbon?", says(/214/)],
  [office, "guest", "take Teo off the list in guests.txt", holds("guests.txt", /^Mara\s+Jun\s*$/), ["guests.txt"]],
  [
    office,
    "theme",
    "set the theme to dark in settings.ini",
    holds("settings.ini", /^\[ui\]\ntheme = dark\nfont = 12\s*$/),
    ["settings.ini"],
  ],
  [
    office,
    "customer",
    "Read invoice.txt and put the customer's name in customer.txt",
    holds("customer.txt", /^(Customer: )?Birch Ltd\s*$/),
    ["customer.txt"],
  ],
  [
    office,
    "attic",
    "move old-notes.txt into a new folder named attic",
    moved("old-notes.txt", "attic/old-notes.txt", /lease/),
    ["old-notes.txt", "attic/old-notes.txt"],
  ],
  [office, "wifi", "what's the wifi password? start from index.txt", says(/tulip-88/)],
  [office, "miles", "how many kilometres is a mile, roughly", says(/1[.,]6/), "no tool"],
  [library, "late", "Who has the most overdue book?", says(/Raul/)],
  [library, "titles", "list the books by Imre, newest first", says(/Glass Hill.*Salt Roads/s)],
  [
    library,
    "moved",
    "Sven moved to Porto, please update his record",
    gives("SELECT town FROM members", [["Bergen"], ["Porto"], ["Porto"]]),
    ["table members"],
  ],
  [
    library,
    "returned",
    "Delete the loan of the book Low Tide",
    gives("SELECT book_id FROM loans", [[1], [3]]),
    ["table loans"],
  ],
  [
    library,
    "book",
    "add the book Night Ferry by Okon from 2024, then tell me how many books we have",
    both(
      says(/\b(4|four)\b/i),
      gives("SELECT title, author, year FROM books WHERE id > 3", [["Night Ferry", "Okon", 2024]]),
    ),
    ["table books"],
  ],
  [library, "opposite", "what is the opposite of ancient?", says(/modern|new|recent/i), "no tool"],
  [
    site,
    "license",
    "add LICENSE.txt to git and commit it, message: Add a license",
    gitShows(/^Add a license\s+LICENSE\.txt$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [site, "colour", "which colour did I just change the heading to? it's not committed yet", says(/teal/i)],
  [site, "upload", "What upload limit did the latest commit set?", says(/\b25\b/)],
  [
    site,
    "redesign",
    "start a new branch redesign and check it out",
    gitShows(/^redesign$/, "branch", "--show-current"),
    ["branch redesign", "head"],
  ],
  [site, "rebase", "explain briefly what a rebase is", says(/commit/i), "no tool"],
  [site, "spanish", "translate to Spanish: the meeting is tomorrow", says(/mañana/i), "no tool"],
];
