import { defineNamed, type Shown } from './define-named.js';
import { DESCRIPTION, NAME, OWN_NAME, scopePath } from './names.js';

interface ShownStack extends Shown {
  readonly project: string;
  readonly name: string;
  readonly description: string;
  readonly sandbox: boolean;
  readonly requiresApproval: boolean;
  readonly environments: readonly string[];
}

export const stack = defineNamed({
  description:
    'A stack on the server. It is not deleted while it holds resources. Its history, runs, settings and roles are deleted with it.',
  example: 'project: shop\nname: prod',
  inputs: {
    project: { ...NAME, replaces: true, description: 'Its project, which is made if it is new.' },
    name: OWN_NAME,
    description: DESCRIPTION,
    sandbox: { type: 'boolean', default: false, replaces: true, description: 'Whether it only rehearses.' },
    requiresApproval: {
      type: 'boolean',
      optional: true,
      description: 'Whether a second person must approve each change. The default is true, except for a sandbox.',
    },
    environments: {
      type: 'list',
      items: { ...NAME, reference: 'name' },
      default: [],
      max: 20,
      description: 'The environments that it gets. A later one wins over an earlier one.',
    },
  },
  derive: { requiresApproval: ({ inputs }) => inputs.requiresApproval ?? !inputs.sandbox },
  noun: 'stack',
  idForms: ['PROJECT/STACK'],
  id: ({ project, name }) => `${project}/${name}`,
  path: scopePath,
  inputsOf({ project, name, description, sandbox, requiresApproval, environments }: ShownStack) {
    return { project, name, description, sandbox, requiresApproval, environments };
  },
  save: ({ client, path, inputs: { project, name, sandbox, ...rest }, mark, version }) =>
    mark
      ? client.change('POST', `${scopePath(project)}/stacks`, { name, sandbox, ...rest, mark })
      : client.change('PATCH', path, { ...rest, version }),
});
