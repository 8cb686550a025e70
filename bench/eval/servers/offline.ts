// Runs a server inside an empty network namespace, since a model makes up addresses and some tools call home.
// Its loopback has the web site, and perhaps a port that leads to a database's socket outside.
//   unshare --net --map-root-user bun offline.ts FOLDER PORT COMMAND...
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { serveSite } from "./site.ts";

const [folder = "", port = "0", ...command] = process.argv.slice(2);

if (!Bun.spawnSync(["ip", "link", "set", "lo", "up"]).success) throw new Error("The loopback could not be brought up.");
serveSite(folder);
if (Number(port))
  createServer((near) => {
    const far = connect(join(folder, "..", `${port}.sock`));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const)
      from.on("error", () => to.destroy()).pipe(to);
  }).listen(Number(port), "127.0.0.1");

const child = Bun.spawn(command, { stdio: ["inherit", "inherit", "inherit"] });
process.on("SIGTERM", () => child.kill());
process.exit(await child.exited);
