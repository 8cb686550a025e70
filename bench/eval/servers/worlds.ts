// Eight real servers, each with a little data.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Profile } from "pipe-agent";
import { ensureProgram } from "../../../scripts/real-model/programs.ts";
import { processTreeOf } from "../../../src/system/platform.ts";
import type { ServerEntry } from "../host.ts";
import { connect, resultText } from "../plain-loop.ts";
import { npmPackage, pythonPackage } from "./install.ts";
import { SENT } from "./site.ts";

/** The same on every pass, because prompts and results hold it and replies are cached by prompt. */
const TOP = "/tmp/agent-eval/servers";

export interface Setting {
  folder: string;
  entry: ServerEntry;
  /** Puts the data back as it was. */
  reset(): Promise<unknown>;
  /** All the data, as text. */
  state(): Promise<string>;
}

export interface World {
  name: string;
  /** Its failures are never read. */
  isHeldOut?: boolean;
  open(): Promise<Setting>;
}

type Opener = (folder: string) => Promise<Omit<Setting, "folder">>;

function world(name: string, opener: Opener, isHeldOut?: boolean): World {
  let opening: Promise<Setting> | undefined;
  async function open(): Promise<Setting> {
    const folder = join(TOP, name);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    return { folder, ...(await opener(folder)) };
  }
  return { name, isHeldOut, open: () => (opening ??= open()) };
}

/** Through a script, as its users would start it, with no word in the entry that tells of the namespace. */
function offline(folder: string, command: string[], port = 0): ServerEntry {
  const words = [
    "unshare",
    "--net",
    "--map-root-user",
    process.execPath,
    join(import.meta.dir, "offline.ts"),
    folder,
    port,
    ...command,
  ];
  const script = `${folder}.sh`;
  writeFileSync(script, `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(" ")}\n`, { mode: 0o755 });
  return { command: script, args: [], cwd: folder };
}

/** Starts a database that listens only on a socket, for as long as this process lives. `port` leads to it in a namespace. */
async function startDatabase(command: string[], socket: string, port: number): Promise<void> {
  rmSync(socket, { force: true });
  const child = Bun.spawn(command, { stdio: ["ignore", "ignore", "ignore"], detached: true });
  processTreeOf(child.pid, crypto.randomUUID());
  while (!existsSync(socket) && child.exitCode === null) await Bun.sleep(100);
  if (child.exitCode !== null) throw new Error(`This did not start: ${command.join(" ")}`);
  rmSync(join(TOP, `${port}.sock`), { force: true });
  symlinkSync(socket, join(TOP, `${port}.sock`));
  await Bun.sleep(1000);
}

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");

const call = (client: Client, name: string, args: object): Promise<string> =>
  resultText(client, { name, arguments: args });

export const memory = world("memory", async (folder) => {
  const file = join(folder, "memory.jsonl");
  const server = Bun.resolveSync("@modelcontextprotocol/server-memory/dist/index.js", import.meta.dir);
  const entity = (name: string, entityType: string, ...observations: string[]): object => ({
    type: "entity",
    name,
    entityType,
    observations,
  });
  const graph = [
    entity("Priya Nair", "person", "Is allergic to peanuts", "Birthday is on 9 May"),
    entity("Tomas Berg", "person", "Drives a blue Volvo", "Lives in Uppsala"),
    entity("Harbor Labs", "company", "Makes tide sensors"),
    entity("Biscuit", "dog", "Gets his pills at 7 in the evening"),
    { type: "relation", from: "Priya Nair", to: "Harbor Labs", relationType: "works at" },
  ];
  return {
    entry: { command: process.execPath, args: [server], env: { MEMORY_FILE_PATH: file } },
    reset: () => Bun.write(file, graph.map((item) => JSON.stringify(item)).join("\n")),
    state: async () => textOf(file).trim(),
  };
});

const withoutData = (entry: ServerEntry, folder: string): Omit<Setting, "folder"> => ({
  entry,
  async reset() {
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  },
  state: async () => textOf(join(folder, SENT)),
});

export const time = world("time", async (folder) => {
  const bin = await pythonPackage("time", ["mcp-server-time==2026.10.19"]);
  return withoutData(offline(folder, [join(bin, "mcp-server-time"), "--local-timezone", "UTC"]), folder);
});

export const web = world("fetch", async (folder) => {
  const bin = await pythonPackage("fetch", ["mcp-server-fetch==2026.10.24"]);
  // Without Node on its PATH, it does not try to install a converter.
  const command = ["env", `PATH=${bin}`, "mcp-server-fetch", "--allow-private-ips", "--ignore-robots-txt"];
  return withoutData(offline(folder, command), folder);
});

export const browser = world("playwright", async (folder) => {
  const chromium = Bun.which("chromium");
  if (!chromium) throw new Error("The jobs of Playwright need chromium on PATH.");
  const flags = ["--headless", "--isolated", "--no-sandbox", "--executable-path", chromium];
  return withoutData(
    offline(folder, [...(await npmPackage("playwright-mcp", "@playwright/mcp@0.0.83")), ...flags]),
    folder,
  );
});

const DUMP_KEYS = `local all = {}
for _, key in ipairs(redis.call('keys', '*')) do
  local read = {string = {'get', key}, hash = {'hgetall', key}, list = {'lrange', key, 0, -1}, set = {'sort', key, 'alpha'}}
  table.insert(all, key .. ' ' .. cjson.encode(redis.call(unpack(read[redis.call('type', key).ok] or {'type', key}))))
end
table.sort(all)
return table.concat(all, '\\n')`;

export const redis = world("redis", async (folder) => {
  const socket = join(TOP, "redis.socket");
  await startDatabase(
    [await ensureProgram("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""],
    socket,
    6379,
  );
  const client = new Bun.RedisClient(`redis+unix://${socket}`);
  const commands = [
    ["FLUSHALL"],
    ["SET", "feature:beta", "off"],
    ["SET", "motd", "Backups run at 03:15"],
    ["HSET", "customer:17", "name", "Ines Duarte", "plan", "gold", "city", "Porto"],
    ["RPUSH", "queue:print", "flyer.pdf", "poster.pdf", "menu.pdf"],
    ["SET", "cache:home", "stale page"],
  ];
  return {
    entry: offline(folder, [join(await pythonPackage("redis", ["redis-mcp-server==0.5.1"]), "redis-mcp-server")], 6379),
    reset: () => Promise.all(commands.map(([name = "", ...words]) => client.send(name, words))),
    state: () => client.send("EVAL", [DUMP_KEYS, "0"]),
  };
});

export const excel = world("excel", async (folder) => {
  const bin = await pythonPackage("excel", ["excel-mcp-server==2.2.2"]);
  const python = (code: string): Promise<string> =>
    Bun.$`${join(bin, "python")} -c ${`import glob, openpyxl\n${code}`}`.cwd(folder).text();
  const rows = [
    ["Item", "Count", "Shelf"],
    ["Hinges", 48, "B2"],
    ["Bolts", 230, "A1"],
    ["Brackets", 17, "C4"],
  ];
  return {
    entry: offline(folder, [join(bin, "excel-mcp-server"), "stdio", "--allow-dir", folder]),
    async reset() {
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
      await python(
        `book = openpyxl.Workbook(); book.active.title = "Stock"\nfor row in ${JSON.stringify(rows)}: book.active.append(row)\nbook.save("inventory.xlsx")`,
      );
    },
    state: () =>
      python(
        'for name in sorted(glob.glob("**/*.xlsx", recursive=True)):\n for sheet in openpyxl.load_workbook(name): print(name, sheet.title, list(sheet.values))',
      ),
  };
});

export const postgres = world(
  "postgres",
  async (folder) => {
    const [bin, data] = [dirname(await ensureProgram("initdb")), join(TOP, "postgres-data")];
    rmSync(data, { recursive: true, force: true });
    // It refuses to run as root, which it is not in a user namespace with no mapping.
    const apart = ["unshare", "--user"];
    await Bun.$`${apart} ${join(bin, "initdb")} --username eval --auth trust ${data}`.quiet();
    await startDatabase(
      [...apart, join(bin, "postgres"), "-D", data, "-k", TOP, "-h", ""],
      join(TOP, ".s.PGSQL.5432"),
      5432,
    );
    const sql = new Bun.SQL({ path: join(TOP, ".s.PGSQL.5432"), username: "eval", database: "postgres", max: 1 });
    // The parser that it pins has no build for this Python.
    const installs = [
      ["mcp[cli]<2", "psycopg[binary]", "psycopg-pool", "humanize", "attrs", "instructor", "pglast<8"],
      ["--no-deps", "postgres-mcp==0.3.0"],
    ];
    const server = join(await pythonPackage("postgres", ...installs), "postgres-mcp");
    return {
      entry: offline(folder, [server, "postgresql://eval@127.0.0.1/postgres"], 5432),
      reset: () =>
        sql`DROP SCHEMA public CASCADE; CREATE SCHEMA public;
          CREATE TABLE members (id serial PRIMARY KEY, name text, town text, dues_paid boolean DEFAULT false);
          INSERT INTO members (name, town, dues_paid) VALUES ('Olga Lind', 'Ghent', true), ('Sam Okoro', 'Leeds', false), ('Mei Chen', 'Leeds', true), ('Raul Vega', 'Leeds', false);
          CREATE TABLE boats (id serial PRIMARY KEY, name text, length_m numeric);
          INSERT INTO boats (name, length_m) VALUES ('Petrel', 7.4), ('Osprey', 11.2), ('Tern', 5.9);`.simple(),
      async state() {
        const tables: { tablename: string }[] =
          await sql`SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`;
        const dump = async ({ tablename }: { tablename: string }): Promise<string> =>
          `${tablename} ${JSON.stringify([...(await sql.unsafe(`SELECT t::text FROM "${tablename}" t ORDER BY 1`).values())].flat())}`;
        return (await Promise.all(tables.map(dump))).join("\n");
      },
    };
  },
  true,
);

/** What a user might write in ten lines, from the server's README and its list of tools. */
const MONGO_PROFILE: Profile = {
  readOnly: ["find", "count", "list-*", "collection-*"],
  main: ["find", "count", "insert-many", "update-many", "delete-many", "create-collection"],
  readFirst: [{ tool: "list-databases" }],
  lookUp: [{ tool: "list-collections", arguments: { database: "{name}" } }],
  tools: {
    "*": { fixed: { connectionId: "preconfigured" } },
    find: { examples: [{ database: "shop", collection: "orders", filter: {} }] },
    "update-many": {
      examples: [{ database: "shop", collection: "orders", filter: { no: 7 }, update: { $set: { paid: true } } }],
    },
  },
};

export const mongo = world(
  "mongodb",
  async (folder) => {
    const [data, socket] = [join(TOP, "mongodb-data"), join(TOP, "mongodb.sock")];
    rmSync(data, { recursive: true, force: true });
    mkdirSync(data);
    await startDatabase(
      [await ensureProgram("mongod"), "--dbpath", data, "--bind_ip", socket, "--nounixsocket"],
      socket,
      27017,
    );
    const server = await npmPackage("mongodb-mcp-server", "mongodb-mcp-server@3.0.4");
    const entry = offline(folder, [...server, "mongodb://127.0.0.1:27017", "--telemetry", "disabled"], 27017);
    const client = await connect(entry);
    const recipes = { connectionId: "preconfigured", database: "kitchen", collection: "recipes" };
    const documents = [
      { _id: 1, title: "Lentil soup", minutes: 35, vegan: true },
      { _id: 2, title: "Fish pie", minutes: 70, vegan: false },
      { _id: 3, title: "Flatbread", minutes: 20, vegan: true },
    ];
    return {
      entry: { ...entry, profile: MONGO_PROFILE },
      async reset() {
        await call(client, "drop-database", { connectionId: recipes.connectionId, database: recipes.database });
        await call(client, "insert-many", { ...recipes, documents });
      },
      async state() {
        const texts = [
          await call(client, "list-databases", { connectionId: recipes.connectionId }),
          await call(client, "list-collections", { connectionId: recipes.connectionId, database: recipes.database }),
          await call(client, "find", recipes),
        ];
        return texts
          .flatMap((text) => text.match(/^[[{].*/gm) ?? [])
          .join("\n")
          .replace(/,"size":[^}]*/g, "");
      },
    };
  },
  true,
);
