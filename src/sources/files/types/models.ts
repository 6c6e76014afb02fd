import table from './models.json' with { type: 'json' };

/** The fields of each model. A type is a scalar's name, a model's name, `[]T` for a list or `{}T` for a map. */
export const MODELS: Readonly<Record<string, Readonly<Record<string, string>>>> = table;

export function typeOfField(model: string, key: string): string | undefined {
  const fields = MODELS[model];
  return fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
}
