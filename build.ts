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
    // Start-up code runs once, and is not worth compiling. main.ts sets this back.
    jitPolicy: 50,
  },
  define: { DECLARATIONS: JSON.stringify(bundleDeclarations()) },
  // Together these take start-up from about 70 ms to 5.
  bytecode: true,
  format: "esm",
  splitting: true,
  minify: true,
  // Each chunk costs a tenth of a millisecond to link.
  minChunkSize: 40_000,
  // The ollama package imports this polyfill, which does nothing in Bun.
  plugins: [
    {
      name: "no-fetch-polyfill",
      setup: (build) => void build.onLoad({ filter: /whatwg-fetch/ }, () => ({ contents: "" })),
    },
  ],
});

console.error(`Built ${build.outputs[0]?.path}`);
