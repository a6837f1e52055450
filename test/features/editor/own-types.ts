/** A project with one of everything that a user can add. */
export const OWN_TYPES = {
  'drystone.yaml': `name: shop
config:
  size: { allowed: [small, large], default: small, description: How big }
  apiKey: { type: string, secret: true, default: hunter2 }
providers:
  acme: { source: ./acme.ts, config: { url: a } }
policies:
  rule: { source: ./rule.ts }
resources:
  site: { type: ./components/site.yaml, properties: { title: a } }
`,
  'stacks/dev.yaml': '',
  'components/site.yaml': `description: A site.
inputs: { title: { type: string, description: Its heading. } }
resources:
  page: { type: ../parts/page.yaml, properties: { text: "\${inputs.title}" } }
outputs: { url: a }
`,
  'parts/page.yaml': 'inputs: { text: string }',
  'components/unused.ts': "export default { inputs: { owner: 'string' }, build() {} };",
  'rule.ts': "export default { description: 'A limit.', config: { most: { default: 5 } }, checkPlan() {} };",
  'acme.ts': `export default {
  config: { url: 'string' },
  resources: { Note: { inputs: { body: 'string' }, create: () => ({ id: '1' }), read: () => undefined, delete() {} } },
};`,
};
