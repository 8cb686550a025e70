// More jobs on all three servers whose failures are read, and on which the design is tuned.
import { both, COMMIT, gitShows, gives, holds, type Job, moved, says } from "../checks.ts";
import { database, folder, repository } from "../worlds.ts";

const studio = folder({
  "chores.txt": "sweep the yard\noil the gate\n",
  "printer.cfg": "paper = A4\nduplex = off\ncopies = 1\n",
  "cars/van.txt": "Plate HX-402. Next service at 88000 km.\n",
  "cars/bike.txt": "Frame number 77120.\n",
  "receipt.txt": "Shop: Alder Tools\nItem: jigsaw\nWarranty code: WR-3318\n",
  "minutes.md": "# Board minutes\n\nThe rent stays as it is.\n",
});

const bakery = database(`
  CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price REAL, vegan INTEGER);
  INSERT INTO products VALUES (1, 'rye loaf', 4.5, 1), (2, 'croissant', 2, 0), (3, 'bagel', 1.5, 1), (4, 'eclair', 3, 0);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, product_id INTEGER, quantity INTEGER);
  INSERT INTO orders VALUES (1, 'Hale', 2, 6), (2, 'Ines', 3, 14), (3, 'Hale', 1, 2), (4, 'Joss', 2, 11);
  CREATE TABLE suppliers (name TEXT, city TEXT);
  INSERT INTO suppliers VALUES ('Mill Lane', 'York'), ('Dale Dairy', 'Leeds');`);

const service = repository(
  [
    ["Set up the mailer", { "mailer.env": "SMTP_PORT=587\n" }],
    ["Pin the runtime", { "runtime.txt": "python-3.11\n" }],
  ],
  { "mailer.env": "SMTP_PORT=2525\n", "AUTHORS.txt": "The mail team\n" },
);

export const ERRANDS: Job[] = [
  [studio, "service", "at what mileage is the van's next service?", says(/88[ ,.]?000/)],
  [
    studio,
    "chore",
    "append 'clean the gutters' to chores.txt",
    holds("chores.txt", /^sweep the yard\noil the gate\s+clean the gutters\s*$/i),
    ["chores.txt"],
  ],
  [
    studio,
    "duplex",
    "turn duplex on in printer.cfg",
    holds("printer.cfg", /^paper = A4\nduplex = on\ncopies = 1\s*$/),
    ["printer.cfg"],
  ],
  [
    studio,
    "warranty",
    "get the warranty code out of receipt.txt and save it as warranty.txt",
    holds("warranty.txt", /^(Warranty code: )?WR-3318\s*$/),
    ["warranty.txt"],
  ],
  [
    studio,
    "filed",
    "create a folder board and move minutes.md there",
    moved("minutes.md", "board/minutes.md", /rent/),
    ["minutes.md", "board/minutes.md"],
  ],
  [studio, "leap", "how many days are in a leap year", says(/366/), "no tool"],
  [bakery, "croissants", "how many croissants have been ordered altogether?", says(/\b(17|seventeen)\b/i)],
  [bakery, "vegan", "what's the cheapest vegan thing we sell?", says(/bagel/i)],
  [
    bakery,
    "eclair",
    "eclairs cost 3.40 from now on, change the price",
    gives("SELECT price FROM products", [[4.5], [2], [1.5], [3.4]]),
    ["table products"],
  ],
  [
    bakery,
    "supplier",
    "add Hive Honey from Ripon as a supplier, then tell me how many suppliers there are",
    both(says(/\b(3|three)\b/i), gives("SELECT * FROM suppliers WHERE rowid > 2", [["Hive Honey", "Ripon"]])),
    ["table suppliers"],
  ],
  [bakery, "synonym", "give me another word for tired", says(/exhaust|weary|fatigue|sleepy|drained|worn/i), "no tool"],
  [service, "runtime", "which python version did the last commit pin?", says(/3\.11/)],
  [
    service,
    "port",
    'commit my change to mailer.env as "Use the relay port"',
    gitShows(/^Use the relay port\s+mailer\.env$/, "log", "-1", "--format=%s", "--name-only"),
    COMMIT,
  ],
  [
    service,
    "queue",
    "switch me over to a new branch called retry-queue",
    gitShows(/^retry-queue$/, "branch", "--show-current"),
    ["branch retry-queue", "head"],
  ],
  [service, "spelling", "fix the spelling: we recieved your adress", says(/received your address/i), "no tool"],
];
