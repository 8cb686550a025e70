import { later } from "./cleanup.ts";
import { realServer, until } from "./sandbox.ts";

/** The real everything server on a free port. Gives its origin. */
export async function everythingOverHttp(transport) {
  const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { port } = probe;
  await probe.stop(true);
  const { command, args } = realServer("everything", transport);
  const child = Bun.spawn([command, ...args], { env: { PORT: String(port) }, stdout: "ignore", stderr: "ignore" });
  later(() => child.kill("SIGKILL"));
  const origin = `http://127.0.0.1:${port}`;
  await until(() => fetch(origin).catch(() => false));
  return origin;
}
