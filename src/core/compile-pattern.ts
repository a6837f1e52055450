/** People write `\-` and `\_`, which Unicode mode refuses, and also `\p{L}`, which needs it. */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}
