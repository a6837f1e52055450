import { defineNamed, type Shown } from './define-named.js';
import { OWN_NAME, OWN_STACK, pathIn, splitId, stackClaim } from './names.js';

export const tag = defineNamed({
  description: 'A tag on a stack. Policies can choose stacks by their tags.',
  example: 'stack: shop/prod\nname: tier\nvalue: production',
  inputs: {
    stack: OWN_STACK,
    name: OWN_NAME,
    value: { type: 'string', max: 200, description: 'Its value, which everyone who may see the stack can read.' },
  },
  parent: ({ inputs }) => stackClaim(inputs.stack),
  noun: 'tag',
  idForms: ['PROJECT/STACK/NAME'],
  id: ({ stack, name }) => `${stack}/${name}`,
  path: pathIn('tags'),
  inputsOf({ value }: Shown & { readonly value: string }, id) {
    const { scope: stack, name } = splitId(id);
    return { stack, name, value };
  },
  save: ({ client, path, inputs: { value }, mark }) => client.change('PUT', path, { value, mark }),
});
