// npm run sweep:sandbox -- [PROVIDER...] [--match REGEX] [--blocks] [--details FOLDER]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fenceProviders } from '../support/terraform.js';
import { PROVIDERS, sweep, type Choice, type ProviderName, type Result } from './sweep.js';

const TARGET = 0.95;

const options = {
  match: { type: 'string', default: '' },
  blocks: { type: 'boolean' },
  details: { type: 'string' },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const names = (positionals.length > 0 ? positionals : Object.keys(PROVIDERS)) as ProviderName[];
const unknown = names.find((name) => !Object.hasOwn(PROVIDERS, name));
if (unknown) throw new Error(`${unknown} is not one of ${Object.keys(PROVIDERS).join(', ')}`);

const count = (results: Result[], ...outcomes: Result['outcome'][]) =>
  results.filter(({ outcome }) => outcomes.includes(outcome)).length;
const share = (part: number, whole: number) =>
  whole ? `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)` : '';

const pick: Choice['pick'] = (types, kind) =>
  values.blocks && kind === 'lookups' ? [] : types.filter((type) => new RegExp(values.match).test(type));

const fence = await fenceProviders();
const table: Record<string, Record<string, string | number>> = {};
try {
  for (const name of names) {
    const started = Date.now();
    const found = await sweep(fence, name, { pick, blocks: values.blocks });
    const { resources, lookups } = found;
    if (values.details) {
      mkdirSync(values.details, { recursive: true });
      writeFileSync(join(values.details, `${name}.json`), JSON.stringify(found, null, 1));
    }
    const valid = resources.length - count(resources, 'invalid');
    const ids = (verdict: string) => resources.filter(({ idCheck }) => idCheck?.verdict === verdict).length;
    const broken = [...resources, ...lookups].filter(({ outcome }) => outcome === 'crash' || outcome === 'hang');
    const refused = lookups.filter((lookup) => lookup.refused);
    const column = {
      types: resources.length,
      validate: valid,
      unchanged: share(count(resources, 'ok'), valid),
      'of those, approximate': resources.filter(({ outcome, approximate }) => outcome === 'ok' && approximate).length,
      'plan errors': count(resources, 'error'),
      'second plan differs': count(resources, 'changed'),
      'ids accepted': share(ids('accepted'), ids('accepted') + ids('rejected')),
      'ids with no parser': ids('unchecked'),
      lookups: lookups.length,
      'lookups that answer': share(count(lookups, 'ok'), lookups.length - count(lookups, 'invalid')),
      'lookups that ask a service': refused.length,
      crashes: count(broken, 'crash'),
      hangs: count(broken, 'hang'),
      seconds: Math.round((Date.now() - started) / 1000),
    };
    for (const [row, value] of Object.entries(column)) (table[row] ??= {})[`${name} ${found.version}`] = value;
    for (const { type, outcome, detail = '' } of [...broken, ...refused])
      console.error(`${type}: ${outcome} ${detail}`);
    if (broken.length + refused.length > 0 || (!values.blocks && count(resources, 'ok') < TARGET * valid))
      process.exitCode = 1;
  }
} finally {
  fence.close();
}
console.table(table);
