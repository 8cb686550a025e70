import type { Context, GenerateRequest } from "#plugin-api";

/** The model's answer in a form. It gives nothing if the model fails at that, and the caller then takes the safe way. */
export const formOf = <Data>(
  request: GenerateRequest & Required<Pick<GenerateRequest, "schema">>,
  ctx: Context,
): Promise<Data | undefined> =>
  ctx
    .generate<Data>(request)
    .catch((error) => (/^(answer_|model_failed)/.test(error.code) ? undefined : Promise.reject(error)));
