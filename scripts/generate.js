// Writes schema/ and docs/reference/generated/ from the declarations in the sources. It needs no build.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { generatedFiles } = await createJiti(import.meta.url).import('../src/features/editor/generated-files.ts');
for (const [folder, files] of await generatedFiles()) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
  for (const name of readdirSync(folder)) if (!files.has(name)) rmSync(join(folder, name));
  console.log(`${folder}: ${[...files.keys()].join(', ')}`);
}
