import { definePolicy, takesOtherFields, type Declaration, type PolicyResource } from '../../src/plugin/index.js';
import { exceptSetting, isExcepted } from './is-excepted.js';

type Tags = Readonly<Record<string, unknown>>;

const OWN = /^(tags|(resource_)?labels)$/;
/** The properties in which Terraform providers merge a resource's own tags with their default tags. */
const JOINED = ['tags_all', 'terraform_labels'];
const HOLDERS = ['tags', 'labels', ...JOINED];

const isOfAws = (type: string): boolean => type.includes('::');
const isOfAzure = (type: string): boolean => /^microsoft\./i.test(type);

/** The properties that may hold its tags. Cloud Control has `Tags`, and names such as `UserPoolTags`. */
function holdersOf({ type, declared }: PolicyResource): readonly string[] {
  if (!isOfAws(type)) return HOLDERS;
  const names = ['Tags', `${/\w+(?=@|$)/.exec(type)?.[0]}Tags`, 'ResourceTags', 'TagList'];
  const isMergedInto = ([name, takes]: [string, Declaration | string]): boolean =>
    /Tag/.test(name) && typeof takes === 'object' && takes.oneOf !== undefined;
  return [
    ...names,
    ...Object.entries(declared)
      .filter(isMergedInto)
      .map(([name]) => name),
  ];
}

function tagsIn({ type, properties, unknown, declared }: PolicyResource, holder: string): Tags | undefined {
  // On Google Cloud, labels do this job. Its tags are for access control and firewalls.
  if (holder === 'tags' && type.startsWith('google_')) return undefined;
  // If the resource's own tags are known, the merged tags are unknown only when there are none.
  if (JOINED.includes(holder) && unknown.includes(holder) && !unknown.some((name) => OWN.test(name))) return {};
  const tags: unknown = properties[holder];
  const takes = declared[holder];
  if (!tags && typeof takes === 'object' && (takes.type === 'map' || isOfAws(type))) return {};
  if (isOfAws(type) && Array.isArray(tags)) {
    return Object.fromEntries(tags.map((tag) => [tag.Key ?? tag.TagKey, tag.Value ?? tag.TagValue]));
  }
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
    const holders = holdersOf(resource);
    const holder = holders.find((each) => tagsIn(resource, each));
    if (holder === undefined && (isOfAws(type) || isOfAzure(type)) && takesOtherFields(resource.declared)) {
      const hint = 'It is not known whether this type takes tags. Give it the tags, or list it under "except".';
      report({ unjudged: true, message: address, hint });
    }
    if (holder === undefined) return;

    const noun = holder.endsWith('labels') ? 'label' : 'tag';
    // Azure ignores the letter case of names, and Google allows only lower case.
    const spell = (name: string): string =>
      noun === 'label' || type.startsWith('azure') || isOfAzure(type) ? name.toLowerCase() : name;
    const holding = (name: string): [Tags, string] | undefined => {
      for (const each of holders) {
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
    const property = isOfAws(type) ? holder : `${noun}s`;
    report({
      message: `it needs the ${noun}${names.length > 1 ? 's' : ''} ${names.join(', ')}`,
      hint: `Add to its properties: ${property}: { ${names.map((name) => `${name}: ...`).join(', ')} }`,
      path: [property],
    });
  },
});
