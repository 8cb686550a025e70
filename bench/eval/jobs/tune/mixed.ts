// More jobs on all three servers whose failures are read, and on which the design is tuned.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "../checks.ts";
import { database, folder, repository } from "../worlds.ts";

const cabin = folder({
  "films.txt": "Stalker\nPlaytime\nIkiru\n",
  "mail.conf": "relay = smtp.example.org\ntimeout = 20\ntls = yes\n",
  "pets/cat.txt": "Vaccinated in April. Chip number 981-204.\n",
  "pets/dog.txt": "Eats 300 g a day.\n",
  "ticket.txt": "Ferry to Visby\nBooking reference: QM-7042\nDeck 5\n",
  "sketch.md": "# Shed\n\nTwo metres by three.\n",
});

const garage = database(`
  CREATE TABLE cars (id INTEGER PRIMARY KEY, model TEXT, seats INTEGER, daily_rate REAL);
  INSERT INTO cars VALUES (1, 'Panda', 4, 29), (2, 'Octavia', 5, 48), (3, 'Vito', 9, 95), (4, 'Yaris', 5, 36);
  CREATE TABLE rentals (id INTEGER PRIMARY KEY, driver TEXT, car_id INTEGER, days INTEGER);
  INSERT INTO rentals VALUES (1, 'Wren', 2, 3), (2, 'Tomas', 3, 12), (3, 'Wren', 1, 8), (4, 'Edda', 2, 7);
  CREATE TABLE depots (name TEXT, city TEXT);
  INSERT INTO depots VALUES ('Harbour', 'Kiel'), ('Airport', 'Riga');`);

const crawler = repository(
  [
    ["Fetch the first page", { "crawl.py": "DELAY = 2\n" }],
    ["Cap the depth", { "depth.cfg": "max_depth = 17\n" }],
  ],
  { "crawl.py": "DELAY = 5\n", "NOTICE.txt": "Be polite to servers.\n" },
);

export const MIXED_JOBS: Job[] = [
  [cabin, "chip", "I need the cat's chip number", says(/981-204/)],
  [
    cabin,
    "film",
    "put Solaris in films.txt",
    holds("films.txt", /^Stalker\nPlaytime\nIkiru\s+Solaris\s*$/),
    ["films.txt"],
  ],
  [
    cabin,
    "timeout",
    "Stell in mail.conf den timeout auf 45",
    holds("mail.conf", /^relay = smtp\.example\.org\ntimeout = 45\ntls = yes\s*$/),
    ["mail.conf"],
  ],
  [
    cabin,
    "booking",
    "save the booking reference from ticket.txt in a file ref.txt",
    holds("ref.txt", /^(Booking reference: )?QM-7042\s*$/),
    ["ref.txt"],
  ],
  [
    cabin,
    "plans",
    "make a folder plans, then move sketch.md into it",
    moved("sketch.md", "plans/sketch.md", /Shed/),
    ["sketch.md", "plans/sketch.md"],
  ],
  [cabin, "spider", "how many legs does a spider have", says(/\b(8|eight)\b/i), "no tool"],
  [garage, "days", "for how many days has Wren rented in total?", says(/\b(11|eleven)\b/i)],
  [garage, "seats", "¿qué coche tiene más asientos?", says(/Vito/)],
  [
    garage,
    "rate",
    "the Yaris is 39 a day now, update that",
    gives("SELECT daily_rate FROM cars", [[29], [48], [95], [39]]),
    ["table cars"],
  ],
  [
    garage,
    "depot",
    "add a depot called Station in Tartu and tell me how many depots we have",
    both(says(/\b(3|three)\b/i), gives("SELECT * FROM depots WHERE rowid > 2", [["Station", "Tartu"]])),
    ["table depots"],
  ],
  [garage, "rhyme", "give me a word that rhymes with light", says(/(n|br|s|f|m|r|t|fl|he)ight|kite|bite/i), "no tool"],
  [crawler, "depth", "what depth did the last commit cap it at?", says(/\b17\b/)],
  [
    crawler,
    "notice",
    'commit NOTICE.txt, message "Add a notice"',
    gitShows(/^Add a notice\s+NOTICE\.txt$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    crawler,
    "robots",
    "open a branch robots-txt and move onto it",
    gitShows(/^robots-txt$/, "branch", "--show-current"),
    ["branch robots-txt", "head"],
  ],
  [crawler, "tag", "what's the difference between a tag and a branch, in one line?", says(/tag/i), "no tool"],
];
