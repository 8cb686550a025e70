import { AbortScope, timedOut } from "../../base/abort.ts";
import { messageOf } from "../../base/errors.ts";
import type { Listed } from "../../models/backend.ts";
import { backendFor } from "../../models/index.ts";
import type { CommandLine } from "../command-line.ts";
import { print } from "../render/listings.ts";
import { readConfig } from "../settings.ts";
import type { Shell } from "../shell.ts";

const yesOrNo = (can?: boolean): string => (can === undefined ? "?" : can ? "yes" : "no");

function sizeOf({ bytes, isRemote }: Listed): string {
  if (isRemote || !bytes) return isRemote ? "cloud" : "?";
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

function table(models: (Listed & { isChosen: boolean })[]): string {
  const rows = [
    ["  NAME", "SIZE", "CONTEXT", "TOOLS", "THINKING", "VISION"],
    ...models.map((model) => [
      `${model.isChosen ? "*" : " "} ${model.name.replace(/\s/g, " ")}`,
      sizeOf(model),
      String(model.context ?? "?"),
      ...[model.tools, model.thinking, model.vision].map(yesOrNo),
    ]),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** `agent models`: the server's models, with a star at the one that a run would use. */
export default async function models(line: CommandLine, shell: Shell): Promise<number> {
  const { config } = await readConfig(line, shell);
  using deadline = new AbortScope(shell.signal);
  const { timeout } = config;
  if (timeout) deadline.abortAfter(timeout, () => timedOut(timeout));
  const backend = await backendFor(config, { signal: deadline.signal, notice() {} });
  const listed = await backend.list();
  const chosen = await backend.open().catch((error) => void shell.log.line("warn", "note", messageOf(error)));
  const isChosen = ({ name }: Listed): boolean => [chosen?.name, `${chosen?.name}:latest`].includes(name);
  const items = listed.map((model) => ({ ...model, isChosen: isChosen(model) }));
  print(shell, line, items, table(items), "The server has no models.");
  return 0;
}
