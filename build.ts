import { bundleDeclarations } from "./scripts/declarations.ts";

const build = await Bun.build({
  entrypoints: ["src/cli/main.ts"],
  compile: {
    outfile: "dist/agent",
    // A stranger's folder must not be able to set OLLAMA_HOST or preload code.
    autoloadDotenv: false,
    autoloadBunfig: false,
    // Lets a config import the packages that its user has installed.
    autoloadPackageJson: true,
  },
  define: { DECLARATIONS: JSON.stringify(bundleDeclarations()) },
  // Together these take start-up from about 70 ms to 5.
  bytecode: true,
  format: "esm",
  splitting: true,
  minify: true,
});

console.error(`Built ${build.outputs[0]?.path}`);
