import { expect, test } from 'vitest';
import { renderExplanation } from '../../src/ui/render-explanation.js';
import { PLAIN } from '../../src/ui/style.js';

test('a type shows its fields, and an example that can be pasted', () => {
  const type = {
    kind: 'type',
    name: 'acme:Note',
    description: 'A note.\u001b',
    sections: ['resources', 'lookups'],
    lookupBy: ['title'],
    inputs: [
      { name: 'title', type: 'text', required: true, replaces: true, description: 'Its heading.' },
      { name: 'size', type: 'text', required: false, default: 's', allowed: ['s', 'l'] },
    ],
    outputs: [{ name: 'link', type: 'text', required: true, secret: true }],
    example: 'resources:\n  my-note:\n    type: acme:Note\n',
  } as const;
  expect(renderExplanation(type, PLAIN)).toBe(`acme:Note
A note.\\u001b
Under lookups, it reads one that exists.

Required properties:
  title   text; required; a change replaces the resource
      Its heading.

Example:
resources:
  my-note:
    type: acme:Note

To write this into the program: drystone add acme:Note NAME

Optional properties:
  size   text; default "s"; one of "s" or "l"

Outputs:
  link   text; secret
`);
});

test('a search gives a line for each match, and a code its meaning and remedy', () => {
  const matches = [
    { name: 'a:B', description: 'One. Two.' },
    { name: 'usage', description: 'Three.' },
  ];
  expect(renderExplanation({ kind: 'list', matches }, PLAIN)).toMatch(/^a:B {5}One\.\nusage {3}Three\.\n\n/);
  expect(renderExplanation({ kind: 'code', name: 'usage', description: 'Three.', remedy: 'Four.' }, PLAIN)).toBe(
    'usage\nThree.\n\nWhat to do:\nFour.\n',
  );
});
