import { DEFAULT_EVENTS } from '../../../src/cloud/team/protocol.js';
import { defineNamed, type Shown } from './define-named.js';
import { DESCRIPTION, NAME, OWN_NAME, OWN_STACK, pathIn, splitId, stackClaim } from './names.js';

const FORMATS = ['json', 'slack', 'teams'] as const;

interface ShownWebhook extends Shown {
  readonly description: string;
  readonly format: (typeof FORMATS)[number];
  readonly events: readonly string[];
  readonly active: boolean;
  /** The scheme, host and port of its address. The rest is never read back. */
  readonly origin: string;
}

export const webhook = defineNamed({
  description: 'Sends the events of the server, a project or a stack to an address.',
  example: 'name: chat\nproject: shop\nurl: https://hooks.example.com/drystone\nformat: slack',
  inputs: {
    name: OWN_NAME,
    project: { ...NAME, optional: true, replaces: true, description: 'Limits it to the events of this project.' },
    stack: { ...OWN_STACK, optional: true, description: 'In place of project: a drystone:Stack, or PROJECT/STACK.' },
    description: DESCRIPTION,
    url: {
      type: 'string',
      optional: true,
      secret: true,
      pattern: '^https?://\\S+$',
      message: 'Write an address such as https://hooks.example.com/drystone.',
      description: 'Where events go. A new webhook needs it, and an imported one keeps its own without it.',
    },
    secret: {
      type: 'string',
      optional: true,
      secret: true,
      min: 16,
      max: 200,
      description: 'The key that signs each delivery. Give one if the receiver checks signatures.',
    },
    format: { type: 'string', allowed: FORMATS, default: 'json', description: 'The form of each message.' },
    events: {
      type: 'list',
      items: 'string',
      default: DEFAULT_EVENTS,
      min: 1,
      unordered: true,
      description: 'The events that it gets: names such as run.failed, families such as run.*, or * for all.',
    },
    active: { type: 'boolean', default: true, description: 'False pauses it.' },
  },
  check({ inputs: { project, stack }, report }) {
    if (project === undefined || stack === undefined) return;
    const hint = 'Remove project: the stack says which it is.';
    report({ path: ['project'], message: 'a webhook is for a project or for a stack, not both', hint });
  },
  parent: ({ inputs: { stack } }) => stack && stackClaim(stack),
  noun: 'webhook',
  idForms: ['NAME', 'PROJECT/NAME', 'PROJECT/STACK/NAME'],
  id: ({ project, stack, name }) => [stack ?? project, name].filter(Boolean).join('/'),
  path: pathIn('webhooks'),
  inputsOf({ description, format, events, active, origin }: ShownWebhook, id, recorded) {
    const { scope, name } = splitId(id);
    const owner = scope.includes('/') ? { stack: scope } : { project: scope || undefined };
    const hasMoved = URL.canParse(recorded?.url ?? '') && new URL(recorded?.url ?? '').origin !== origin;
    const url = hasMoved ? origin : recorded?.url;
    return { name, ...owner, description, url, secret: recorded?.secret, format, events, active };
  },
  save: ({ client, path, inputs: { name: _name, project: _project, stack: _stack, ...rest }, mark, version }) =>
    client.change('PUT', path, { ...rest, mark, version }),
});
