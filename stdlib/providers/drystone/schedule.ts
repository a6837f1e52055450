import type { InferFields } from '../../../src/plugin/index.js';
import { defineNamed, type Shown } from './define-named.js';
import { DESCRIPTION, OWN_NAME, OWN_STACK, pathIn, splitId, stackClaim } from './names.js';

const INPUTS = {
  stack: OWN_STACK,
  name: OWN_NAME,
  description: DESCRIPTION,
  operation: { type: 'string', allowed: ['drift', 'up', 'destroy'], description: 'The run that it starts.' },
  cron: {
    type: 'string',
    optional: true,
    description: 'When it repeats: the minute, hour, day, month and weekday, or a name such as @daily.',
  },
  timezone: { type: 'string', optional: true, description: 'For cron, such as Europe/Berlin. The default is UTC.' },
  at: {
    type: 'string',
    optional: true,
    pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$',
    message: 'Write the time with its offset, such as 2030-01-31T18:00:00+01:00.',
    canonical: (time: string) => new Date(time).toISOString(),
    description: 'One time, in place of cron, such as 2030-01-31T18:00:00+01:00.',
  },
  allowDataLoss: {
    type: 'boolean',
    default: false,
    description: 'For a destroy that needs no approval. Without it, a plan that deletes data waits for a person.',
  },
  active: { type: 'boolean', default: true, description: 'False pauses it.' },
} as const;

type Inputs = InferFields<typeof INPUTS>;

export const schedule = defineNamed({
  description: 'Starts a drift check, a deployment or a destroy of a stack at set times.',
  example: 'stack: shop/prod\nname: nightly\noperation: drift\ncron: 30 6 * * MON-FRI',
  inputs: INPUTS,
  check({ inputs: { cron, at, timezone, operation, allowDataLoss }, report }) {
    if ((cron === undefined) === (at === undefined)) {
      const hint = 'Use cron to repeat it, and at for one time.';
      report({ path: at === undefined ? [] : ['at'], message: 'a schedule needs either cron or at', hint });
    } else if (at !== undefined && timezone !== undefined) {
      report({ path: ['timezone'], message: 'timezone goes with cron', hint: 'Remove it: at has its own offset.' });
    }
    if (allowDataLoss && operation !== 'destroy') {
      const hint = 'Remove it. A scheduled up that would delete data waits for a person.';
      report({ path: ['allowDataLoss'], message: 'allowDataLoss is only for a destroy', hint });
    }
  },
  parent: ({ inputs }) => stackClaim(inputs.stack),
  noun: 'schedule',
  idForms: ['PROJECT/STACK/NAME'],
  id: ({ stack, name }) => `${stack}/${name}`,
  path: pathIn('schedules'),
  inputsOf(shown: Shown & Partial<Inputs> & Pick<Inputs, 'operation'>, id) {
    const { description = '', operation, cron, timezone, at, allowDataLoss = false, active = true } = shown;
    const { scope: stack, name } = splitId(id);
    return { stack, name, description, operation, cron, timezone, at, allowDataLoss, active };
  },
  save: ({ client, path, inputs: { stack: _stack, name: _name, ...rest }, mark, version }) =>
    client.change('PUT', path, { ...rest, mark, version }),
});
