import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../../bench/reading/random.ts";
import { call, calls } from "./ollama.ts";
import { sandbox, until } from "./sandbox.ts";

/** Every entry below a folder, with its mode and its bytes. */
export function treeOf(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => {
    const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
    return [
      name,
      `${stats.mode} ${stats.isFile() ? readFileSync(path, "base64") : stats.isSymbolicLink() ? readlinkSync(path) : ""}`,
    ];
  });
  return Object.fromEntries(entries);
}

const NAMES = ["a.txt", "b.txt", "d/c.txt", "d/e/f.txt", "new.txt", "n/m/new.txt"];

/** Makes random changes in a run that may be killed, and then an undo that may be. Gives the folder before and after. */
export async function changedAndUndone(seed) {
  const { below, oneOf } = seeded(seed);
  const changes = [
    () => call("write_file", { path: oneOf(NAMES), content: `text ${below(99)}\nmore\n` }),
    () => call("edit_file", { path: oneOf(NAMES), old_text: "text", new_text: `text é${below(99)}` }),
    () => call("move_file", { source: oneOf([...NAMES, "d"]), destination: oneOf([...NAMES, "moved"]) }),
    () => call("delete_file", { path: oneOf(NAMES) }),
  ];
  const replies = Array.from({ length: 2 }, () =>
    calls(...Array.from({ length: 1 + below(5) }, () => oneOf(changes)())),
  );
  const box = sandbox([...replies, "Done."]);
  for (const name of NAMES.slice(0, 4))
    chmodSync(
      box.write(name, Buffer.from(`text ${name} é${oneOf(["\n", "\r\n", ""])}`, oneOf(["utf8", "latin1"]))),
      oneOf([0o644, 0o600, 0o755]),
    );
  const before = treeOf(box.dir);
  const run = box.start(["--dir", ".", "--write", "--yes", "--allow", "write_file", "change things"]);
  if (below(3) > 0) {
    await until(() => box.ollama.requests.length > 0);
    await Bun.sleep(below(40));
    run.child.kill("SIGKILL");
  }
  await run.done;
  if (below(2) > 0) {
    const first = box.start(["undo", "--yes"]);
    await Bun.sleep(10 + below(40));
    first.child.kill("SIGKILL");
    await first.done;
  }
  await box.run(["undo", "--yes"]);
  return { before, after: treeOf(box.dir) };
}
