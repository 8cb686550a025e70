import { readdirSync, readFileSync } from "node:fs";
import type { ProcessTree } from "../platform.ts";

const FATAL_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const living = new Set<ProcessGroup>();

interface ProcessEntry {
  pid: number;
  parent: number;
  session: number;
  startedAt: number;
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function entryOf(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || fields[0] === "Z") return undefined;
  return { pid, parent: Number(fields[1]), session: Number(fields[3]), startedAt: Number(fields[19]) };
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** On Linux it also holds the descendants that left the group, found by parentage or by the marker. */
export class ProcessGroup implements ProcessTree {
  /** Start times by pid, since a pid alone may be given out again. */
  readonly #seen = new Map<number, number>();

  constructor(
    private readonly root: number,
    private readonly marker: string,
  ) {
    if (living.size === 0) watchForExit("on");
    living.add(this);
  }

  signal(signal: NodeJS.Signals | 0): boolean {
    const targets = process.platform === "linux" ? this.#members() : [-this.root];
    return targets.filter((pid) => send(pid, signal)).length > 0;
  }

  kill(): void {
    if (!living.delete(this)) return;
    // The group goes at one stroke, so that nothing in it can fork out of reach.
    if (this.signal("SIGKILL")) send(-this.root, "SIGKILL");
    if (living.size === 0) watchForExit("off");
  }

  #members(): number[] {
    const since = entryOf(process.pid)?.startedAt ?? 0;
    const younger = readdirSync("/proc")
      .flatMap((name) => (Number(name) ? (entryOf(Number(name)) ?? []) : []))
      .filter(({ startedAt }) => startedAt >= since)
      .sort((a, b) => a.startedAt - b.startedAt);
    const members = new Set<number>();
    for (const { pid, parent, session, startedAt } of younger) {
      const isKin = session === this.root || members.has(parent) || this.#seen.get(pid) === startedAt;
      if (!isKin && !readProc(pid, "environ").includes(this.marker)) continue;
      members.add(pid);
      this.#seen.set(pid, startedAt);
    }
    return [...members];
  }
}

function killAll(): void {
  for (const tree of living) tree.kill();
}

/** A program that handles the signal itself decides when to end. Otherwise the signal takes its usual course. */
function onFatalSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  killAll();
  process.kill(process.pid, signal);
}

function watchForExit(method: "on" | "off"): void {
  const events: NodeJS.EventEmitter = process;
  events[method]("exit", killAll);
  for (const signal of FATAL_SIGNALS) events[method](signal, onFatalSignal);
}
