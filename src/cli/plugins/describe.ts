// What a package would add, for the person who decides on it.
import { objectIn } from "../../base/json.ts";
import { counted, oneLine, shorten } from "../../base/text.ts";
import type { Package } from "../../config/packages/package.ts";
import type { Pin } from "../../config/packages/record.ts";
import { HOOKS } from "../../config/plugins.ts";
import type { ScriptFile } from "../../config/scripts/find.ts";

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];

function codeOf({ entry, adds }: Package): string[] {
  if (!entry) return [];
  if (!adds) return ["a plugin, whose package.json does not say which hooks and tools it has"];
  const { hooks = [], lists = [] } = Object.groupBy(adds, (member) => (HOOKS.includes(member) ? "hooks" : "lists"));
  return [...(hooks.length > 0 ? [`hooks: ${hooks.join(", ")}`] : []), ...lists];
}

export function describePackage(found: Package, { spec, version, lock }: Pin, scripts: ScriptFile[]): string {
  const { name, manifest, entry } = found;
  const others = Object.keys(objectIn(lock.packages)).filter(
    (other) => other !== name && !other.endsWith("pipe-agent"),
  );
  const skipped = INSTALL_SCRIPTS.filter((script) => script in objectIn(manifest.scripts));
  const adds = [
    ...codeOf(found),
    scripts.length > 0 && `scripts: ${scripts.map(({ name }) => name).join(", ")}`,
    others.length > 0 && `${counted(others.length, "other package")}: ${shorten(others.join(", "), 300)}`,
  ];
  const lines = [
    `${name} ${oneLine(version)}, from ${spec}`,
    manifest.description && shorten(oneLine(String(manifest.description)), 200),
    "It adds:",
    ...adds.map((line) => line && `  ${oneLine(line)}`),
    skipped.length > 0 && `Its install scripts are not run: ${skipped.join(", ")}.`,
    entry ? "Its code will run with all your rights." : "A script may start programs when you run it.",
  ];
  return lines.filter(Boolean).join("\n");
}
