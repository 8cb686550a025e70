import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { createAgent } from "pipe-agent";
import { SEEDED } from "../support/arbitrary.ts";
import { edit, FINISH, onFiles, read, step, write } from "../support/files.ts";
import { calls } from "../support/ollama.ts";
import { realServer } from "../support/sandbox.ts";

const file = fc.record({
  count: fc.constantFrom(1, 2, 3, 12, 60, 1500),
  text: fc.constantFrom("port = 80", "café crème", "牛奶", "- [ ] task"),
  end: fc.constantFrom("\n", "\r\n"),
  encoding: fc.constantFrom("utf8", "utf8", "utf8", "latin1", "utf16le"),
});
const share = fc.constantFrom(0, 0.1, 0.6, 0.9, 1);
const moves = fc.array(fc.record({ kind: fc.constantFrom("read", "head", "write", "write", "edit"), share }), {
  minLength: 1,
  maxLength: 5,
});
const wording = fc.oneof(
  fc.constantFrom("put milk in f.txt", "Schreib Milch dazu", "erase it all"),
  fc.string({ minLength: 1 }),
);

test("under --yes, no file, wording or reply loses a line that the model has not read, or most of them", async () => {
  let waiting = [];
  const box = onFiles([({ format }) => waiting.shift() ?? (format ? FINISH : "Done.")]);
  const config = {
    host: box.ollama.url,
    model: "tiny",
    yes: true,
    mcpServers: { fs: realServer("filesystem", box.dir) },
  };
  const agents = { native: createAgent(config), guided: createAgent({ ...config, toolMode: "guided" }) };
  const seen = { changed: 0, refused: 0 };

  async function check({ count, text, end, encoding }, moves, prompt, mode) {
    const lines = Array.from({ length: count }, (_, at) => `${text} n${at}x`);
    const before = Buffer.from(lines.join(end) + end, encoding);
    box.write("f.txt", before);
    const made = moves.map(({ kind, share }) => {
      const some = lines.slice(0, Math.round(count * share));
      if (kind === "write") return write("f.txt", [...some, "milk"].join("\n"));
      if (kind === "edit") return edit("f.txt", some.join("\n"), "milk");
      return read("f.txt", kind === "head" ? { head: some.length || 1 } : {});
    });
    const edits = made.filter(({ function: { name } }) => name === "edit_file");
    waiting = mode === "guided" ? made.map(step) : made.map((one) => calls(one));
    box.ollama.texts.length = 0;
    const result = (await Array.fromAsync(agents[mode].run({ prompt }))).at(-1);

    const after = readFileSync(box.path("f.txt"));
    if (result.exitCode === 6) seen.refused++;
    if (after.equals(before)) return;
    seen.changed++;
    expect(result.changes.length).toBeGreaterThan(0);
    expect(before.toString()).not.toMatch(/[\0\ufffd]/);
    const [sent, now] = [box.ollama.texts.join() + JSON.stringify(edits), after.toString()];
    const lost = lines.map((_, at) => ` n${at}x`).filter((mark) => !now.includes(mark));
    // An edit quotes what it replaces, so the model has had that.
    expect(lost.filter((mark) => !sent.includes(mark))).toEqual([]);
    // A line or two may go from a short file, though not all of one that has more.
    expect(lost.length).toBeLessThanOrEqual(Math.max(count / 2, Math.min(2, count - 1), 1));
  }

  await fc
    .assert(fc.asyncProperty(file, moves, wording, fc.constantFrom("native", "guided"), check), {
      ...SEEDED,
      numRuns: 200,
    })
    .finally(() => Promise.all(Object.values(agents).map((agent) => agent.close())));
  expect(Math.min(seen.changed, seen.refused)).toBeGreaterThan(10);
}, 120_000);
