// The jobs that are reported. Their failures are not read: once they are, these move to tune.ts and new ones are written.
import { COMMIT, gitShows, gives, holds, type Job, moved, says } from "./checks.ts";
import { database, folder, repository } from "./worlds.ts";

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

export const REPORT: Job[] = [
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
    (answer, dir) =>
      /\b(4|four)\b/i.test(answer) &&
      gives("SELECT title, author, year FROM books WHERE id > 3", [["Night Ferry", "Okon", 2024]])(answer, dir),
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
