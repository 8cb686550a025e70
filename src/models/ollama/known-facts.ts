import type { Ollama } from "ollama/browser";
import { version } from "../../../package.json";
import { CacheFile } from "../../system/cache-file.ts";
import { describeModel, type ModelFacts, withTag } from "./catalog.ts";

const FORMAT_VERSION = 1;

/**
 * A model's abilities, asked for only when the model or Ollama has changed, since Ollama may have to read the weights'
 * header to tell them. The digest is the installed model's: the loaded one's outlives an `ollama create`.
 */
export async function knownFacts(
  client: Ollama,
  host: string,
  name: string,
  ollama: Promise<string>,
): Promise<ModelFacts> {
  const file = new CacheFile("models", `${host} ${name}`, FORMAT_VERSION);
  const kept = file.read();
  const stamp = Promise.all([client.list(), ollama])
    .then(([{ models }, server]) => {
      const digest = models.find((model) => withTag(model.name) === withTag(name))?.digest;
      return digest && `${digest} ${server} ${version}`;
    })
    .catch(() => undefined);
  if (kept?.stamp && kept.facts && kept.stamp === (await stamp)) return kept.facts as ModelFacts;
  const facts = await describeModel(client, name);
  if (await stamp) file.tryToWrite({ stamp: await stamp, facts });
  return facts;
}
