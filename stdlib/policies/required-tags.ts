import { definePolicy, type PolicyResource } from '../../src/plugin/index.js';
import { exceptSetting, isExcepted } from './is-excepted.js';

type Tags = Readonly<Record<string, unknown>>;

/** Where tags are kept. The last two are where Terraform providers add their default ones. */
const HOLDERS = ['tags', 'labels', 'tags_all', 'terraform_labels'];

function tagsIn({ properties }: PolicyResource, holder: string): Tags | undefined {
  const tags: unknown = properties[holder];
  return typeof tags === 'object' && tags !== null && !Array.isArray(tags) ? (tags as Tags) : undefined;
}

export default definePolicy({
  description: 'Everything that takes tags, or labels on Google, has these. Default tags of a provider count.',
  config: {
    tags: { type: 'list', items: 'string', min: 1, description: 'The names of the tags, such as [owner].' },
    except: exceptSetting,
  },
  checkResource({ resource, config, report }) {
    const { type, address } = resource;
    // Costs and ownership go by the bucket, not by each file in it.
    if (type === 'aws:s3:Object' || isExcepted(address, config.except)) return;
    const holder = HOLDERS.find((each) => tagsIn(resource, each));
    if (holder === undefined) return;

    const noun = holder.endsWith('labels') ? 'label' : 'tag';
    // Azure ignores the letter case of names, and Google has only small letters.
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
    // Names come first: a value that is not known yet would put the whole check off until apply.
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
