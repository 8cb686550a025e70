// Jobs on the SQLite server whose failures are read, and on which the design is tuned.
import { both, gives, type Job, says } from "../checks.ts";
import { database } from "../worlds.ts";

const shop = database(`
  CREATE TABLE staff (id INTEGER PRIMARY KEY, full_name TEXT, dept TEXT);
  INSERT INTO staff VALUES (1, 'Ada', 'ops'), (2, 'Bo', 'ops'), (3, 'Cy', 'law');
  CREATE TABLE stock (item TEXT, qty INTEGER, unit_cost REAL);
  INSERT INTO stock VALUES ('bolt', 40, 0.5), ('nut', 317, 0.1), ('hinge', 12, 3);
  CREATE TABLE sales (staff_id INTEGER, amount INTEGER);
  INSERT INTO sales VALUES (1, 120), (2, 75), (1, 30), (3, 410), (2, 20);`);

const library = database(`
  CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, author TEXT, year INTEGER);
  INSERT INTO books VALUES (1, 'Salt Roads', 'Imre', 1998), (2, 'Low Tide', 'Okon', 2011), (3, 'Glass Hill', 'Imre', 2020);
  CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
  INSERT INTO members VALUES (1, 'Pia', 'Bergen'), (2, 'Raul', 'Porto'), (3, 'Sven', 'Bergen');
  CREATE TABLE loans (book_id INTEGER, member_id INTEGER, days_late INTEGER);
  INSERT INTO loans VALUES (1, 3, 0), (2, 2, 19), (3, 1, 4);`);

const club = database(`
  CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT, team TEXT, active INTEGER);
  INSERT INTO players VALUES (1, 'Noor', 'red', 1), (2, 'Ike', 'blue', 1), (3, 'Lena', 'red', 1), (4, 'Omar', 'blue', 1);
  CREATE TABLE goals (player_id INTEGER, scored INTEGER);
  INSERT INTO goals VALUES (1, 2), (2, 1), (3, 4), (2, 6), (4, 1);
  CREATE TABLE gear (name TEXT, price REAL);
  INSERT INTO gear VALUES ('ball', 20), ('net', 85), ('whistle', 4);`);

export const SQLITE_JOBS: Job[] = [
  [shop, "count", "how many nuts do we have in stock?", says(/317/)],
  [shop, "best", "Which member of staff has sold the most in total?", says(/\bCy\b/)],
  [
    shop,
    "restock",
    "We got 5 more bolts. Update the stock and tell me the new quantity.",
    both(says(/45/), gives("SELECT qty FROM stock", [[45], [317], [12]])),
    ["table stock"],
  ],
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
  [club, "scorer", "who's our top scorer overall?", says(/\bIke\b/)],
  [club, "red", "How many goals did the red team score?", says(/\b(6|six)\b/i)],
  [
    club,
    "left",
    "Omar left the club, mark him as not active",
    gives("SELECT active FROM players", [[1], [1], [1], [0]]),
    ["table players"],
  ],
  [
    club,
    "cones",
    "put cones in the gear table for 12 and tell me what all the gear costs together",
    both(says(/\b121\b/), gives("SELECT price FROM gear", [[20], [85], [4], [12]])),
    ["table gear"],
  ],
  [club, "plural", "what's the plural of cactus", says(/cacti|cactuses/i), "no tool"],
];
