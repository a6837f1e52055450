import type { InferFields } from '../../../src/plugin/index.js';
import { defineNamed, type Shown } from './define-named.js';
import { NAME, OWN_STACK, scopePath, STACK, stackClaim } from './names.js';

const INPUTS = {
  stack: OWN_STACK,
  git: {
    optional: true,
    description: 'Where the program comes from.',
    fields: {
      repository: { type: 'string', description: 'Its address, such as https://git.example.com/acme/shop.git.' },
      branch: { type: 'string', description: 'The branch that is deployed.' },
      folder: { type: 'string', default: '', description: "The program's folder. The default is the top." },
      credentials: {
        optional: true,
        description: 'For a private repository.',
        fields: {
          user: { type: 'string', description: 'The user name.' },
          password: {
            type: 'string',
            optional: true,
            secret: true,
            min: 1,
            description: 'The password or access token. Imported settings keep their own without it.',
          },
        },
      },
    },
  },
  onPush: {
    type: 'string',
    optional: true,
    allowed: ['preview', 'up'],
    description: 'What a push to the branch starts. The default is nothing.',
  },
  baseStack: {
    ...NAME,
    optional: true,
    description: "The stack file to use if the program has none of this stack's name.",
  },
  reads: {
    type: 'list',
    items: STACK,
    default: [],
    unordered: true,
    description: 'Other stacks whose state and secrets its runs may read.',
  },
} as const;

type ShownSettings = Shown & Partial<InferFields<typeof INPUTS>>;

const isEmpty = ({ git, baseStack, reads }: ShownSettings): boolean => !git && !baseStack && !reads?.length;

export const deploymentSettings = defineNamed({
  description: "Where the server gets a stack's program, and what its runs may read. A stack has one of these.",
  example: 'stack: shop/prod\ngit:\n  repository: https://git.example.com/acme/shop.git\n  branch: main',
  inputs: INPUTS,
  check({ inputs, report }) {
    if (inputs.onPush && !inputs.git) {
      report({ path: ['onPush'], message: 'onPush needs a git repository', hint: 'Add git, or remove onPush.' });
    } else if (isEmpty(inputs)) {
      report({ path: [], message: 'these deployment settings set nothing', hint: 'Add git, baseStack or reads.' });
    }
  },
  parent: ({ inputs }) => stackClaim(inputs.stack),
  noun: 'deployment settings',
  idForms: ['PROJECT/STACK'],
  id: ({ stack }) => stack,
  path: (id) => `${scopePath(id)}/deployment`,
  isEmpty,
  inputsOf({ git, onPush, baseStack, reads = [] }: ShownSettings, stack, recorded) {
    const password = recorded?.git?.credentials?.password;
    const credentials = git?.credentials && { user: git.credentials.user, password };
    return { stack, git: git && { ...git, folder: git.folder ?? '', credentials }, onPush, baseStack, reads };
  },
  save: ({ client, path, inputs: { stack: _stack, ...rest }, mark, version }) =>
    client.change('PUT', path, { ...rest, mark, version }),
});
