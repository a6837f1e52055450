/** Whether the text is exactly what some bytes look like in base64. Node alone would skip what it cannot decode. */
export function isBase64(text: string): boolean {
  return Buffer.from(text, 'base64').toString('base64') === text;
}
