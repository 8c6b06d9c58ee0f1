/** Words as the names of steps, results and secrets. */

/** Empty where the words have no Latin letter. */
export function snake(words: string): string {
  const plain = words.normalize('NFD').replace(/\p{M}/gu, '');
  const parts = plain.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').match(/[A-Za-z]+/g) ?? [];
  return parts.join('_').toLowerCase();
}
