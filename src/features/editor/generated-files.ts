import { referencePages } from './reference-pages.js';
import { builtInSchemas } from './write-schemas.js';

/** The folders of the repository that hold nothing but generated files, each with the text of its files by name. */
export async function generatedFiles(): Promise<Map<string, ReadonlyMap<string, string>>> {
  return new Map([
    ['schema', await builtInSchemas()],
    ['docs/reference/generated', await referencePages()],
  ]);
}
