import type { SandboxStorage } from '../../src/plugin/sandbox.js';

/** A new `version` updates every resource in place, and a new `generation` replaces every one. */
export interface Wanted {
  version: number;
  generation: number;
}

export function programFor(endpoint: string, { version, generation }: Wanted) {
  const tags = `{ version: version-${version}-mark }`;
  return `name: soak
providers:
  aws: { config: { region: eu-west-1, endpoint: "${endpoint}" } }
resources:
  # Their names are generated, so a replacement creates first, and a create that is repeated would leave a duplicate.
  tables:
    type: aws:dynamodb:Table
    forEach: [carts, orders]
    properties: { partitionKey: { name: id${generation} }, tags: ${tags} }
  # Its name stays, so a replacement deletes first.
  fixed:
    type: aws:dynamodb:Table
    properties: { name: soak-fixed, partitionKey: { name: id${generation} }, tags: ${tags} }
  items:
    type: aws:dynamodb:Item
    forEach: { one: "\${fixed.name}", two: "\${tables.carts.name}" }
    properties: { table: "\${each.value}", key: { id${generation}: "\${each.key}" }, attributes: ${tags} }
  bucket:
    type: aws:s3:Bucket
    properties: { name: soak-id${generation}, tags: ${tags} }
  pages:
    type: aws:s3:Object
    forEach: [a, b]
    properties: { bucket: "\${bucket}", key: "\${each.key}", content: "\${tables.orders.arn}", tags: ${tags} }
  token:
    type: aws:secretsmanager:Secret
    properties: { name: soak-id${generation}, value: ${version}-text, recoveryDays: 0, tags: ${tags} }
`;
}

/** Where the emulator keeps each type, and how many of it the program has. */
const KINDS = [
  ['aws:dynamodb:Table', 'dynamodb/eu-west-1/tables/', 3],
  ['aws:dynamodb:Item', 'dynamodb/eu-west-1/items/', 2],
  ['aws:s3:Bucket', 's3/buckets/', 1],
  ['aws:s3:Object', 's3/objects/', 2],
  ['aws:secretsmanager:Secret', 'secretsmanager/eu-west-1/', 1],
] as const;

/** Holds what the cloud has against the program, or against nothing after a destroy, and against what state tracks. */
export function cloudFaults(
  cloud: SandboxStorage,
  wanted: Wanted | undefined,
  tracked: readonly { type: string; id: unknown }[],
) {
  const faults: string[] = [];
  for (const [type, prefix, count] of KINDS) {
    const keys = cloud.keys(prefix);
    // An item is told by its table, since the program has one in each.
    const nameOf = (id: unknown) => (type === 'aws:dynamodb:Item' ? String(id).split('/')[0]! : String(id));
    const real = keys.map((key) => nameOf(key.slice(prefix.length)));
    const known = tracked.filter((entry) => entry.type === type).map(({ id }) => nameOf(id));
    for (const name of real) if (!known.includes(name)) faults.push(`orphan: ${type} ${name}`);
    for (const name of known) if (!real.includes(name)) faults.push(`tracked but gone: ${type} ${name}`);
    if (real.length !== (wanted ? count : 0)) faults.push(`duplicate or missing: ${type} ${real.join(', ')}`);
    for (const key of wanted ? keys : []) {
      const text = key + JSON.stringify(cloud.get(key));
      const current =
        text.includes(`version-${wanted!.version}-mark`) && new RegExp(`id${wanted!.generation}\\b`).test(text);
      if (!current) faults.push(`out of date: ${key}`);
    }
  }
  return faults;
}
