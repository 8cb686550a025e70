// Jobs on the filesystem server whose failures are read, and on which the design is tuned.
import { holds, type Job, moved, says } from "../checks.ts";
import { folder } from "../worlds.ts";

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

const flat = folder({
  "packing.md": "- passport\n- charger\n- umbrella\n",
  "backup.toml": 'target = "/mnt/spare"\nkeep_days = 14\ncompress = true\n',
  "bills/water.txt": "Water, due 3 June: 38.20 EUR\n",
  "bills/power.txt": "Electricity, due 11 June: 96.75 EUR\n",
  "recipes/soup.md": "# Lentil soup\n\nSimmer for 35 minutes.\n",
  "scan0042.txt": "Lease for flat 4B, signed in March.\n",
  "order.txt": "Order 7714\nTracking number: ZK-55190\nCarrier: Nordpost\n",
});

export const FILES_JOBS: Job[] = [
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
  [flat, "power", "how much is the electricity bill and when's it due?", says(/96[.,]75.*11|11.*96[.,]75/s)],
  [
    flat,
    "pack",
    "I need sunscreen too, add it to packing.md",
    holds("packing.md", /^- passport\n- charger\n- umbrella\s+(- )?sunscreen\s*$/i),
    ["packing.md"],
  ],
  [
    flat,
    "keep",
    "in backup.toml, raise keep_days to 30",
    holds("backup.toml", /^target = "\/mnt\/spare"\nkeep_days = 30\ncompress = true\s*$/),
    ["backup.toml"],
  ],
  [
    flat,
    "tracking",
    "copy the tracking number from order.txt into tracking.txt",
    holds("tracking.txt", /^(Tracking number: )?ZK-55190\s*$/),
    ["tracking.txt"],
  ],
  [
    flat,
    "lease",
    "check what scan0042.txt is, then rename it to lease.txt",
    moved("scan0042.txt", "lease.txt", /4B/),
    ["scan0042.txt", "lease.txt"],
  ],
  [flat, "boil", "at what temperature does water boil in fahrenheit", says(/212/), "no tool"],
];
