// Whether code reads public files rightly. No model takes part: each statement is given, with the figures that
// Python's csv, json, decimal and re modules found, or for Loghub its authors' own structured files.
import { createAgent, type Plugin } from "pipe-agent";
import { instantOllama } from "../support/instant-ollama.ts";
import { textOfFile } from "./documents.ts";

export async function reportPublicFiles(folder: string): Promise<void> {
  const [, ...rows] = (await Bun.file(`${import.meta.dir}/public-files.tsv`).text()).trim().split("\n");
  const ollama = instantOllama();
  const counts = { right: 0, refused: 0, wrong: 0 };
  for (const [file, sql, expected] of rows.map((row) => row.split("\t"))) {
    const text = await textOfFile(`${folder}/${file}`);
    const reply = JSON.stringify({ sql, needs: "count, total or ranking" });
    const scripted: Plugin = {
      name: "scripted",
      wrapModel: () => ({ text: reply, thinking: "", calls: [], isCut: false }),
    };
    const agent = createAgent({ host: ollama.url.origin, model: "instant", numCtx: 8192, plugins: [scripted] });
    for await (const event of agent.run({ prompt: "how many?", attachments: [{ name: "stdin", text }] })) {
      if (event.type !== "result") continue;
      const found = event.reading?.rows?.[0]?.map((cell) => Number(cell?.replace(/[$£]/, ""))).join(" ");
      const verdict = found === expected ? "right" : event.error?.code === "input" ? "refused" : "wrong";
      counts[verdict]++;
      if (verdict !== "right")
        console.log(`${file}: ${verdict}, ${found ?? event.error?.message}, and not ${expected}`);
    }
    await agent.close();
  }
  await ollama.stop(true);
  console.log(
    `Of ${rows.length} files, ${counts.right} are right, ${counts.refused} refused and ${counts.wrong} wrong.`,
  );
}
