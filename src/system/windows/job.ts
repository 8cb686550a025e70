import type { ProcessTree } from "../platform.ts";
import { kernel32 } from "./kernel32.ts";

const SET_QUOTA_AND_TERMINATE = 0x101;
const KILL_ON_JOB_CLOSE = 0x2000;
/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION: its class, its size, and where its flags lie. */
const LIMITS = { kind: 9, bytes: 144, flagsAt: 16 };

/** A job object. Windows ends every process in it when its handle closes, however this process ends. */
export class Job implements ProcessTree {
  #handle?: bigint;

  constructor(pid: number) {
    const job = kernel32.CreateJobObjectW(null, null);
    const limits = Buffer.alloc(LIMITS.bytes);
    limits.writeUInt32LE(KILL_ON_JOB_CLOSE, LIMITS.flagsAt);
    kernel32.SetInformationJobObject(job, LIMITS.kind, limits, limits.length);
    const root = kernel32.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, pid);
    kernel32.AssignProcessToJobObject(job, root);
    kernel32.CloseHandle(root);
    this.#handle = job;
  }

  /** Windows has no signal that asks a program to end. */
  signal(): boolean {
    return false;
  }

  kill(): void {
    if (this.#handle) kernel32.CloseHandle(this.#handle);
    this.#handle = undefined;
  }
}
