import { type Json, parseJson } from '../../../shared/json.ts';

/** The JSON that a text holds, with its exact digits; or else the text. */
export function readable(text = ''): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
