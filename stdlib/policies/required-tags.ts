import { definePolicy, type PolicyResource } from '../../src/plugin/index.js';
import { exceptSetting, isExcepted } from './is-excepted.js';

type Tags = Readonly<Record<string, unknown>>;

const OWN = /^(tags|(resource_)?labels)$/;
/** The properties in which Terraform providers merge a resource's own tags with their default tags. */
const JOINED = ['tags_all', 'terraform_labels'];
const HOLDERS = ['tags', 'labels', ...JOINED];

function tagsIn({ type, properties, unknown, declared }: PolicyResource, holder: string): Tags | undefined {
  // On Google Cloud, labels do this job. Its tags are for access control and firewalls.
  if (holder === 'tags' && type.startsWith('google_')) return undefined;
  // If the resource's own tags are known, the merged tags are unknown only when there are none.
  if (JOINED.includes(holder) && unknown.includes(holder) && !unknown.some((name) => OWN.test(name))) return {};
  const tags: unknown = properties[holder];
  const takes = declared[holder];
  if (!tags && typeof takes === 'object' && takes.type === 'map') return {};
  return typeof tags === 'object' && tags !== null && !Array.isArray(tags) ? (tags as Tags) : undefined;
}

export default definePolicy({
  description:
    'Requires these tags on every resource that takes tags, or labels on Google Cloud. Default tags of a provider count too.',
  config: {
    tags: { type: 'list', items: 'string', min: 1, description: 'The names of the tags, such as [owner].' },
    except: exceptSetting,
  },
  checkResource({ resource, config, report }) {
    const { type, address } = resource;
    // Costs and ownership are tracked for the bucket, not for each file in it.
    if (type === 'aws:s3:Object' || type === 'aws_s3_object' || isExcepted(address, config.except)) return;
    const holder = HOLDERS.find((each) => tagsIn(resource, each));
    if (holder === undefined) return;

    const noun = holder.endsWith('labels') ? 'label' : 'tag';
    // Azure ignores the letter case of names, and Google allows only lower case.
    const spell = (name: string): string => (noun === 'label' || type.startsWith('azure') ? name.toLowerCase() : name);
    const holding = (name: string): [Tags, string] | undefined => {
      for (const each of HOLDERS) {
        const tags = tagsIn(resource, each) ?? {};
        const key = Object.keys(tags).find((written) => spell(written) === name);
        if (key !== undefined) return [tags, key];
      }
      return undefined;
    };
    const wanted = config.tags.map((name) => ({ name: spell(name), found: holding(spell(name)) }));
    // Check the names first, because reading an unknown value would defer the whole check until apply.
    let missing = wanted.filter(({ found }) => !found);
    if (missing.length === 0) missing = wanted.filter(({ found }) => found?.[0][found[1]] === '');
    if (missing.length === 0) return;
    const names = missing.map(({ name }) => name);
    report({
      message: `it needs the ${noun}${names.length > 1 ? 's' : ''} ${names.join(', ')}`,
      hint: `Add to its properties: ${noun}s: { ${names.map((name) => `${name}: ...`).join(', ')} }`,
      path: [`${noun}s`],
    });
  },
});
