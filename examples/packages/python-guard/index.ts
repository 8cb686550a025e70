// A hook in another language, in a package. guard.py also works by itself, with the built-in plugin command-hook.
//   agent plugins add examples/packages/python-guard
//   plugins: [{ use: python-guard, options: { names: ["*.pem", "salaries*"] } }]
import { fileURLToPath } from "node:url";
import { checkOptions, type Plugin } from "pipe-agent";
import { commandHook } from "pipe-agent/plugins";

export default function pythonGuard(options: { names?: string[] } = {}): Plugin {
  checkOptions("python-guard", options, { names: "list" });
  const { names = ["*.pem"] } = options;
  const program = fileURLToPath(new URL("guard.py", import.meta.url));
  return commandHook({ name: "python-guard", before: ["python3", program, ...names] });
}
