import { type Tool, wordsOf } from "#plugin-api";

/** The argument that names the file, if the tool needs no more than that and a text to write or to replace. */
export function editedPlaceOf({ roles: { places, content, edit }, inputSchema, tool }: Tool): string | undefined {
  const own = [...places, content, edit?.list, edit?.before, edit?.after];
  const needsNoMore = [inputSchema.required ?? []].flat().every((key) => own.includes(String(key)));
  const onlyAdds = wordsOf(tool).some((word) => /^(append|prepend)$/.test(word));
  return (content || edit) && places.length === 1 && needsNoMore && !onlyAdds ? places[0] : undefined;
}
