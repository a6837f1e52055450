import { expect, test } from 'vitest';
import { BUILT_IN_FUNCTIONS, HANDED_IN_FUNCTIONS } from '../../../src/expression/vocabulary.js';
import { explainLanguage } from '../../../src/features/editor/explain-language.js';
import { FUNCTIONS } from '../../../src/features/editor/schema/expression-words.js';
import * as keys from '../../../src/features/editor/schema/language-keys.js';
import { explain, openProject } from '../../../src/index.js';
import { fromYaml } from '../../../src/language/index.js';
import { renderExplanation } from '../../../src/ui/render-explanation.js';
import { PLAIN } from '../../../src/ui/style.js';
import { tempFolder } from '../../support/folder.js';

test('every key is explained in the words of the editor schemas', () => {
  for (const [name, { description }] of Object.values(keys).flatMap((some) =>
    Object.entries<keys.KeyDeclaration>(some),
  )) {
    const meanings = explainLanguage(name);
    expect(meanings, name).toContainEqual(expect.objectContaining({ name, description }));
    for (const { example = 'a: b' } of meanings) expect(fromYaml(example), name).toBeTypeOf('object');
  }
});

test('every function is explained, with an example that works', async () => {
  expect(new Set(FUNCTIONS.keys())).toEqual(new Set([...BUILT_IN_FUNCTIONS, ...HANDED_IN_FUNCTIONS]));
  const outputs = [...FUNCTIONS.keys()].map(
    (name) => `  of-${name}${explainLanguage(`$${name}`)[0]?.example?.slice(5)}`,
  );
  const dir = tempFolder({
    'drystone.yaml': `name: shop\noutputs:\n${outputs.join('\n')}`,
    ...Object.fromEntries(
      ['teams.txt', 'token.txt', 'app.yaml', 'start.sh', 'site/logo.png'].map((file) => [file, 'text']),
    ),
    'teams.csv': 'name,size\nsales,2\n',
  });
  expect((await (await openProject({ dir })).validate()).diagnostics).toEqual([]);
});

test('a word is found as people type it, and a plain one still finds types', async () => {
  const spellings = {
    for_each: 'forEach',
    'options.protect': 'protect',
    prevent_destroy: 'protect',
    '$upper()': '$uppercase(text)',
  };
  for (const [typed, name] of Object.entries(spellings)) expect(explainLanguage(typed)[0]?.name).toBe(name);
  const options = { dir: tempFolder() };
  expect(renderExplanation(await explain('secret', options), PLAIN)).toMatch(
    /^secret +in the declaration[^]*\$secret\(value\)[^]*aws:secretsmanager:Secret[^]*explain types secret\n$/,
  );
  expect(await explain('types secret', options)).not.toHaveProperty('language');
  await expect(explain('foreahc', options)).rejects.toMatchObject({
    diagnostics: [{ hint: 'Did you mean "forEach"?' }],
  });
});
