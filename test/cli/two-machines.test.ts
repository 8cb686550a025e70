// A batch on two scripted Ollamas, by two common recipes. `.ci/run` installs both programs.

import { expect, test } from "bun:test";
import { join } from "node:path";
import { freePort } from "../../scripts/real-model/programs.ts";
import { later } from "../support/cleanup.ts";
import { scriptedOllama } from "../support/ollama.ts";
import { ROOT, sandbox, until } from "../support/sandbox.ts";

const INPUT = Array.from({ length: 40 }, (_, index) => `${index}\n`).join("");
const echo = ({ messages }) => Bun.sleep(10).then(() => messages.at(-1).content);

test.if(!!Bun.which("parallel"))("GNU parallel spreads a batch over two addresses and keeps its order", async () => {
  const [box, second] = [sandbox([echo]), scriptedOllama([echo])];
  const command = `parallel --will-cite --pipe --keep-order -N 10 -j 2 '"$AGENT" --each --host "$(sed -n {%}p hosts.txt)"'`;
  box.write("hosts.txt", `${box.ollama.url}\n${second.url}\n`);
  expect(await box.shell(command, { input: INPUT })).toMatchObject({ code: 0, stdout: INPUT });
  for (const { requests } of [box.ollama, second]) expect(requests.length).toBeGreaterThan(0);
});

test.if(!!Bun.which("haproxy"))("-j goes through HAProxy to two addresses", async () => {
  const [box, second] = [sandbox([echo]), scriptedOllama([echo])];
  const [front, first] = [`127.0.0.1:${freePort()}`, box.ollama];
  const env = { FRONT: front, OLLAMA_A: `127.0.0.1:${first.port}`, OLLAMA_B: `127.0.0.1:${second.port}` };
  const haproxy = Bun.spawn([Bun.which("haproxy"), "-f", join(ROOT, "examples/haproxy.cfg")], {
    env,
    stderr: "ignore",
  });
  later(() => haproxy.kill());
  await until(() => fetch(`http://${front}/api/version`).catch(() => false));
  expect(await box.run(["--each", "-j", "2", "--host", front], { input: INPUT })).toMatchObject({
    code: 0,
    stdout: INPUT,
  });
  for (const { requests } of [first, second]) expect(requests.length).toBeGreaterThan(0);
});
