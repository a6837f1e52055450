import { defineNamed, type Shown } from './define-named.js';
import { DESCRIPTION, NAME, OWN_NAME, pathIn, splitId, STACK } from './names.js';

const ROLES = ['viewer', 'requester', 'approver', 'deployer', 'admin'] as const;

interface ShownTeam extends Shown {
  readonly name: string;
  readonly description: string;
  readonly members: readonly string[];
  readonly groups: readonly string[];
  readonly grants: readonly { role: (typeof ROLES)[number]; project?: string; stack?: string }[];
}

const SET = { type: 'list', default: [], unordered: true } as const;

export const team = defineNamed({
  description: 'A team, with all of its members and roles. Its tokens are revoked when it is deleted.',
  example: 'name: shop\nmembers: [alice]\ngrants:\n  - { role: deployer, project: shop }',
  inputs: {
    name: OWN_NAME,
    description: DESCRIPTION,
    members: { ...SET, items: NAME, description: 'The names of people who have an account or an invitation.' },
    groups: { ...SET, items: 'string', description: 'Groups at the OIDC provider, whose people are members too.' },
    grants: {
      ...SET,
      description: 'Its roles. One without a project or a stack covers the whole server.',
      items: {
        fields: {
          role: { type: 'string', allowed: ROLES, description: 'What the team may do.' },
          project: { ...NAME, optional: true, description: 'The project that the role covers.' },
          stack: { ...STACK, optional: true, description: 'In place of project: a drystone:Stack, or PROJECT/STACK.' },
        },
      },
    },
  },
  check({ inputs, report }) {
    for (const list of ['members', 'groups', 'grants'] as const) {
      const seen = new Set<string>();
      inputs[list].forEach((item, index) => {
        const text = typeof item === 'string' ? item : [item.role, item.project, item.stack].join();
        if (seen.has(text)) report({ path: [list, index], message: `this is in ${list} twice`, hint: 'Remove one.' });
        seen.add(text);
      });
    }
    inputs.grants.forEach(({ project, stack }, index) => {
      if (project === undefined || stack === undefined) return;
      const hint = 'Remove project: the stack says which it is.';
      report({ path: ['grants', index, 'project'], message: 'a role is on a project or on a stack, not both', hint });
    });
  },
  noun: 'team',
  idForms: ['NAME'],
  id: ({ name }) => name,
  path: pathIn('teams'),
  inputsOf: ({ name, description, members, groups, grants }: ShownTeam) => ({
    name,
    description,
    members,
    groups,
    grants: grants.map(({ role, project, stack }) =>
      stack ? { role, stack: `${project}/${stack}` } : { role, project },
    ),
  }),
  save({ client, path, inputs: { name, ...rest }, mark, version }) {
    const grants = rest.grants.map(({ role, project, stack }) =>
      stack ? { role, project: splitId(stack).scope, stack: splitId(stack).name } : { role, project },
    );
    return mark
      ? client.change('POST', '/api/teams', { name, ...rest, grants, mark })
      : client.change('PATCH', path, { ...rest, grants, version });
  },
});
