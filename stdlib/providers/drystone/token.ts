import { SERVER_NAME } from '../../../src/cloud/team/address.js';
import { definersFor, type Described, type InferFields } from '../../../src/plugin/index.js';
import type { Client, Settings } from './client.js';
import { NAME } from './names.js';

const { defineResource } = definersFor<Settings, Client>();

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 90;

const INPUTS = {
  name: { ...NAME, description: 'What it is for, as lists and the audit log show it.' },
  team: {
    ...NAME,
    optional: true,
    replaces: true,
    reference: 'name',
    description: "The team whose roles it has. Without a team or runner, it is the deploying person's own token.",
  },
  runner: { type: 'boolean', default: false, replaces: true, description: 'Whether it is for drystone runner.' },
  project: { ...NAME, optional: true, replaces: true, description: 'Limits it to this project.' },
  expiresInDays: {
    type: 'integer',
    optional: true,
    min: 1,
    max: 366,
    description: 'How long it lasts. The default is 90 days, or as long as the token that makes it, if that is less.',
  },
} as const;

type Inputs = InferFields<typeof INPUTS>;
type Token = Described<Inputs, { token?: string; expires: string }>;

interface ShownToken extends Pick<Inputs, 'name' | 'team' | 'project'> {
  readonly id: string;
  readonly kind: 'person' | 'team' | 'runner';
  readonly created: string;
  readonly expires: string;
  readonly expired?: true;
  readonly mark?: string;
}

function describe(
  { id, name, team, kind, project, mark }: ShownToken,
  expiresInDays: number | undefined,
): Omit<Token, 'outputs'> {
  return {
    id,
    inputs: { name, team, runner: kind === 'runner', project, expiresInDays },
    ownership: { mark, origin: id },
  };
}

/** An expired token counts as gone, so that the next deployment makes a new one. */
async function look(client: Client, id: string): Promise<ShownToken | undefined> {
  const shown = SERVER_NAME.test(id) ? await client.get<ShownToken>(`/api/tokens/${id}`) : undefined;
  return shown?.expired ? undefined : shown;
}

/** The server revokes a token that has the same mark, and gives its id to the new one. */
async function issue(client: Client, inputs: Inputs, mark: string): Promise<Omit<Token, 'inputs'>> {
  const made = await client.change<ShownToken & { token: string }>('POST', '/api/tokens', { ...inputs, mark });
  return { id: made.id, outputs: { token: made.token, expires: made.expires }, ownership: { mark, origin: made.id } };
}

export const token = defineResource({
  description: 'A token for a team, a runner or a person. Once it has expired, the next deployment makes a new one.',
  example: 'name: ci\nteam: shop',
  inputs: INPUTS,
  outputs: {
    token: {
      type: 'string',
      optional: true,
      secret: true,
      stable: true,
      description: 'The token. An imported one has none, since the server keeps only its hash.',
    },
    expires: { type: 'string', stable: true, description: 'When it stops working.' },
  },
  check({ inputs: { runner, team, project }, report }) {
    if (!runner || (team === undefined && project === undefined)) return;
    const message = "a runner's token belongs to no team and no project";
    report({ path: ['runner'], message, hint: 'Remove either runner, or team and project.' });
  },
  replaces: ({ inputs, before }) =>
    (inputs.expiresInDays ?? DEFAULT_DAYS) === (before.expiresInDays ?? DEFAULT_DAYS)
      ? []
      : [{ path: ['expiresInDays'], reason: 'cannot be changed in place' }],
  parent: ({ inputs: { team } }) => team && `team ${team}`,
  resumable: true,

  create: ({ client, inputs, mark }) => issue(client, inputs, mark),
  async read({ client, id, inputs, outputs }) {
    const shown = await look(client, id);
    return shown && { ...describe(shown, inputs.expiresInDays), outputs };
  },
  async update({ client, id, inputs, outputs, mark }) {
    // Only a token that was found after a crash has no outputs. Nobody has seen it, so it is issued again.
    if (!Object.hasOwn(outputs, 'expires')) return issue(client, inputs, mark);
    const shown = await client.change<ShownToken>('PATCH', `/api/tokens/${id}`, { name: inputs.name });
    return { outputs, ownership: describe(shown, undefined).ownership };
  },
  async delete({ client, id }) {
    if (await look(client, id)) await client.delete(`/api/tokens/${id}`);
  },
  async find({ client, inputs, mark }) {
    const [shown] = (await client.get<{ items: ShownToken[] }>(`/api/tokens?mark=${mark}`))?.items ?? [];
    return shown && { ...describe(shown, inputs.expiresInDays), outputs: {} as { expires: string } };
  },
  async import({ client, id }) {
    const shown = await look(client, id);
    if (!shown) return undefined;
    // Any other lifetime is the default, or the default cut short.
    const days = (Date.parse(shown.expires) - Date.parse(shown.created)) / DAY_MS;
    const chosen = Number.isInteger(days) && days !== DEFAULT_DAYS ? days : undefined;
    return { ...describe(shown, chosen), outputs: { expires: shown.expires } };
  },
});
