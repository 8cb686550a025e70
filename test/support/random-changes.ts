// One seeded trial of undo: random changes by real tools, in runs that may overlap or be killed, and undos that may be killed.
import { Database } from "bun:sqlite";
import { chmodSync, existsSync, linkSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../../bench/reading/random.ts";
import { setMetadata } from "../../plugins/lib/disk/metadata.ts";
import { call, calls, scriptedOllama } from "./ollama.ts";
import { realServer, sandbox, until } from "./sandbox.ts";
import { APPROVED_SHELL, contentsIn, listed, sqliteServer, storeLargeRun, storeOf, treeOf, undo } from "./undo.ts";

const FILES = ["a.txt", "b.txt", "d/c.txt", "d/e/f.txt", "cafe\u0301.txt"];
const NEW_FILES = ["new.txt", "n/m/new.txt", "moved/c.txt", "caf\u00e9.txt"];
const OTHERS = ["d", "d/e", "to-a", "to-d", "twin.txt", "moved"];
/** The later undos are never killed, or a seed might let none finish. */
const MOST_KILLS = 6;

function furnish(box, { oneOf }) {
  for (const name of FILES) {
    const bytes = Buffer.from(
      `text ${name.normalize()} é${oneOf(["\n", "\r\n", "\r", ""])}`,
      oneOf(["utf8", "utf8", "latin1"]),
    );
    chmodSync(box.write(name, bytes), oneOf([0o644, 0o600, 0o755]));
  }
  setMetadata(box.path("a.txt"), { uid: 1234, gid: 1234, attributes: { "user.tag": btoa("red") } });
  linkSync(box.path("b.txt"), box.path("twin.txt"));
  symlinkSync("a.txt", box.path("to-a"));
  symlinkSync("d", box.path("to-d"));
  const database = new Database(box.path("data.db3"));
  database.run(
    `PRAGMA journal_mode = ${oneOf(["wal", "delete"])}; CREATE TABLE t(n); INSERT INTO t VALUES (1), (2), (3)`,
  );
  return database;
}

function toolsOf({ below, oneOf }) {
  const file = () => oneOf([...FILES, ...NEW_FILES, "twin.txt", "to-a"]);
  const any = () => oneOf([...FILES, ...NEW_FILES, ...OTHERS, ...OTHERS]);
  const write = () => call("write_file", { path: file(), content: `text ${below(9999)}\nmore\n` });
  const move = () => call("move_file", { source: any(), destination: any() });
  const commands = [
    () => `mv ${any()} ${any()}`,
    () => `mv ${any()} swap && mv ${any()} aside && mv swap ${any()}`,
    () => `mv d d.old && mkdir d && mv d.old/c.txt d/`,
    () => `mv ${any()} inner && mkdir -p d && mv inner d/`,
    () => `rm -rf ${any()}`,
    () => `rm ${oneOf(["*.txt", "d/*.txt", "to-*"])}`,
    () => `echo ${below(9999)} ${oneOf([">", ">>"])} ${file()}`,
    () => `sed -i${oneOf(["", ".bak"])} s/text/t${below(9999)}/ ${file()}`,
    () => `find . -name 'c*.txt' -delete`,
    () => `cp -r ${any()} copy${below(3)}`,
    () => `ln -sfn ${any()} ${oneOf(["to-a", "to-d", "link"])}`,
    () => `chmod ${oneOf(["700", "755"])} ${any()}`,
  ];
  const statements = [
    () => `INSERT INTO t VALUES (${below(9999)})`,
    () => `UPDATE t SET n = ${below(9999)} WHERE rowid = ${1 + below(3)}`,
    () => `DELETE FROM t WHERE rowid = ${1 + below(3)}`,
  ];
  return {
    own: [
      write,
      move,
      () => call("edit_file", { path: file(), old_text: "text", new_text: `text é${below(9999)}` }),
      () => call("delete_file", { path: any() }),
    ],
    server: [
      write,
      move,
      move,
      () => call("edit_file", { path: file(), edits: [{ oldText: "text", newText: `text ${below(9999)}` }] }),
      () => call("create_directory", { path: oneOf(["n/m", "d/g", "moved"]) }),
    ],
    shell: [
      () =>
        call("run_command", {
          command: [0, 1]
            .slice(below(2))
            .map(() => oneOf(commands)())
            .join("; "),
        }),
    ],
    sqlite: [() => call("execute", { sql: oneOf(statements)() })],
  };
}

function configOf(kind, box) {
  if (kind === "own") return [{ dir: ["."], write: true, allow: ["write_file"] }];
  if (kind === "shell") return [{}, APPROVED_SHELL];
  const server =
    kind === "server" ? realServer("filesystem", box.dir) : sqliteServer(`--db-path=${box.path("data.db3")}`);
  return [{ mcpServers: { server }, allow: kind === "server" ? ["write_file"] : [] }];
}

async function killSoon(running, hasBegun, random) {
  await until(() => hasBegun() || running.child.exitCode !== null, undefined, 6000);
  await Bun.sleep(random.below(60));
  running.child.kill("SIGKILL");
}

async function change(box, kind, random, at) {
  const tools = toolsOf(random)[kind];
  const reply = () => calls(...Array.from({ length: 2 + random.below(5) }, () => random.oneOf(tools)()));
  const ollama = scriptedOllama([reply(), reply(), "Done."]);
  const config = box.write(`../${at}.config.ts`, box.configSource(...configOf(kind, box)));
  const running = box.start(["--yes", "--config", config, "change things"], { env: { OLLAMA_HOST: ollama.url } });
  const isKilled = random.below(3) === 0;
  if (isKilled) await killSoon(running, () => ollama.requests.length > 0, random);
  await running.done;
  ollama.stop();
}

/** Undoes every run, by id where a plain undo stops. Gives what was lost on the way. */
async function undoAll(box, random) {
  const lost = [];
  for (let tries = 0; tries < MOST_KILLS + 3; tries++) {
    const open = (await listed(box)).filter(
      ({ undoes, isUndone, status }) => !undoes && !isUndone && status !== "not undoable",
    );
    if (open.length === 0) break;
    const held = contentsIn(box.dir);
    const stored = readdirSync(storeOf(box)).length;
    if (tries < MOST_KILLS && random.below(3) === 0) {
      const killed = box.start(["undo", "--yes", open[0].id]);
      while (readdirSync(storeOf(box)).length === stored && killed.child.exitCode === null) await Bun.sleep(1);
      await Bun.sleep(random.below(8));
      killed.child.kill("SIGKILL");
      await killed.done;
    } else if ((await undo(box)).code !== 0) await undo(box, open[0].id);
    lost.push(...held.difference(contentsIn(box.dir, storeOf(box))));
  }
  return lost;
}

/** Gives the folder before and after, the contents that were at some time in neither it nor the store, and whether it had changed. */
export async function changedAndUndone(seed) {
  const random = seeded(seed);
  const box = sandbox();
  using database = furnish(box, random);
  if (random.below(2) === 0) database.close();
  if (random.below(5) === 0) for (const id of ["full1", "full2", "full3"]) storeLargeRun(box, id, 2 ** 29);
  const [before, held] = [treeOf(box.dir), contentsIn(box.dir)];
  const kinds = [0, 1].slice(random.below(2)).map(() => random.oneOf(["own", "server", "shell", "shell", "sqlite"]));
  await Promise.all(kinds.map((kind, at) => change(box, kind, seeded(seed * 7 + at), at)));
  // A tool may outlive a kill, and the list waits for it.
  if (existsSync(join(storeOf(box), "../calls"))) await listed(box);
  const hasChanged = !Bun.deepEquals(treeOf(box.dir), before);
  const lost = [...held.difference(contentsIn(box.dir, storeOf(box))), ...(await undoAll(box, random))];
  return { before, after: treeOf(box.dir), lost, hasChanged, box };
}
