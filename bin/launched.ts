// What agent.mjs runs. A launcher cannot pass SIGKILL on, so its going away counts as SIGTERM.
const POLL_MS = 250;
const launcher = process.ppid;

setInterval(() => process.ppid === launcher || process.kill(process.pid, "SIGTERM"), POLL_MS).unref();
await import("../src/cli/main.ts");

export {};
