/** What each key of the language means. A test holds these keys to the ones that src/language reads. */
import { TYPE_NAMES, type Declaration } from '../../../core/declaration.js';
import type { OptionName } from '../../../language/index.js';

/** A key whose value the schema files spell out has only a description here. `several`: one item, or a list of them. */
export type KeyDeclaration = Declaration & { readonly several?: true };
export type Keys<Key extends string = string> = Readonly<Record<Key, KeyDeclaration>>;

const key = (description: string, rest: KeyDeclaration = {}): KeyDeclaration => ({
  description,
  optional: true,
  ...rest,
});
const text = (description: string, allowed?: readonly string[]): KeyDeclaration =>
  key(description, { type: 'string', allowed });
const texts = (description: string): KeyDeclaration => key(description, { several: true });
const flag = (description: string): KeyDeclaration => key(description, { type: 'boolean' });
const mapping = (description: string): KeyDeclaration => key(description, { type: 'map' });

const description = text('Words for whoever reads this file.');

const BODY_KEYS = {
  description,
  variables: mapping('Values with a name, to work something out once and use it in several places.'),
  lookups: key('Things that exist already and are only read, by name.'),
  resources: key('What should exist, by name.'),
  outputs: mapping('The values to hand out after a deployment, by name.'),
};

export const PROGRAM_KEYS = {
  name: text("The project's name. It belongs in the main file only."),
  ...BODY_KEYS,
  include: texts('More files with the same sections, such as resources/*.yaml. Paths start at this file.'),
  config: key('The values that may differ from stack to stack. Read one as ${config.name}.'),
  providers: key('The clouds and services to talk to, with their settings.'),
  functions: key('Functions written in TypeScript, by name. Call one as $name(...).'),
  policies: key('Rules that every plan must keep, by name.'),
  state: text('Where the record of what exists is kept, such as s3://bucket/shop. The default is .drystone/.'),
};

export const COMPONENT_KEYS = {
  ...BODY_KEYS,
  inputs: key('The properties that this component takes. Read one as ${inputs.name}.'),
};

export const RESOURCE_KEYS = {
  type: text('What it is: a type such as aws:dynamodb:Table, or the path of a component.'),
  properties: mapping('Its settings. To list them, run: drystone explain TYPE'),
  options: key('How Drystone treats it.'),
  when: flag("It exists only if this is true, as in ${stack = 'prod'}."),
  forEach: key('A list or a mapping. One is made for each item, which ${each.key} and ${each.value} read.'),
  key: text('For a loop over a list of mappings: the expression that names each item. The default is its name.'),
  description,
};

const timeout = (step: string): Declaration => text(`How long to wait for ${step}, such as 10m.`);

export const OPTION_KEYS: Keys<OptionName> = {
  dependsOn: texts('What must exist first, besides what the properties read.'),
  provider: texts('The name of the provider to use. A component takes a list, one for each cloud.'),
  protect: flag('Refuse every plan that would delete or replace it.'),
  retainOnDelete: flag('When it leaves the program, stop managing it, and let it go on existing.'),
  ignoreChanges: texts('Properties whose changes are ignored, such as tags.*.'),
  replaceOnChanges: texts('Properties whose changes replace it.'),
  deleteBeforeReplace: flag('To replace it, delete the old one first (true) or create the new one first (false).'),
  holdsData: flag('Whether deleting it loses data. It overrules what Drystone works out.'),
  aliases: texts('The addresses that it had before, so that a rename keeps it.'),
  import: text('The id of something that exists, to manage that and create nothing.'),
  takeOver: text('The mark of another stack on the object to import, to say that it may be taken from that stack.'),
  additionalSecretOutputs: texts('Outputs to treat as secret.'),
  timeouts: key('How long each step may take.', {
    fields: { create: timeout('a create'), update: timeout('an update'), delete: timeout('a delete') },
  }),
};

export const LOOKUP_OPTION_KEYS = { dependsOn: OPTION_KEYS.dependsOn, provider: OPTION_KEYS.provider };

export const DECLARATION_KEYS = {
  type: text('The kind of value. Left out, it follows from the default.', TYPE_NAMES),
  default: key('The value if none is given.'),
  description,
  optional: flag('It may be left without a value.'),
  secret: flag('The value is stored encrypted and never shown.'),
  allowed: key('The only values that it may have.', { type: 'list' }),
  pattern: text('A regular expression that the text must match.'),
  min: key('The least number, length of text, or count of items.', { type: 'number' }),
  max: key('The greatest number, length of text, or count of items.', { type: 'number' }),
  message: text('What to say when a value breaks one of these rules.'),
  items: key('For a list: what each item is.'),
  values: key('For a map: what each value is.'),
  fields: key('For an object: what each field is, by name.'),
};

export const INPUT_KEYS = { ...DECLARATION_KEYS, deferred: flag('The value may be unknown when planning.') };

export const PROVIDER_KEYS = {
  source: text('A built-in provider, a TypeScript file, an npm package, or terraform:NAMESPACE/NAME.'),
  version: text('The version of a Terraform provider.'),
  config: mapping("The provider's settings."),
  allowInSandbox: flag('Let it act on the real world even in a sandbox stack.'),
  markObjects: flag('Tag each new object, so that it can be found if this computer is lost while creating it.'),
};

export const FUNCTION_KEYS = { source: text('A TypeScript file or an npm package.') };

export const POLICY_KEYS = {
  source: text('A ready-made policy: std:NAME, a TypeScript file, or an npm package.'),
  config: mapping('The settings of a ready-made policy.'),
  types: texts('The types that the rule is about. All if left out.'),
  when: flag('The rule applies only if this is true.'),
  require: flag('What must be true of each resource, as in ${resource.pointInTimeRecovery}.'),
  message: text('What to say when the rule is broken.'),
  level: text('Whether breaking it stops the plan.', ['block', 'warn']),
  stacks: texts('The stacks that it applies to. All if left out.'),
  onDestroy: flag('Also run it in destroy, on what is deleted.'),
  description,
};

export const STACK_KEYS = {
  extends: texts('Files whose settings this one starts from. Paths start at this file.'),
  sandbox: flag('Rehearse against emulated clouds on this computer.'),
  state: text("Where this stack's record of what exists is kept, in place of the program's."),
  secrets: text('Where the key for secrets comes from: keyfile, passphrase, or the address of a key in a cloud.'),
  deployed: key('Drystone writes this note itself, to notice if the state goes missing.', {
    fields: { id: 'string', state: 'string' },
  }),
  config: mapping('The values of this stack, by name. For a secret, run: drystone config set NAME'),
  description,
};

export const TEST_FILE_KEYS = { tests: key('The tests, each under a sentence that says what it shows.') };

export const TEST_KEYS = {
  stack: text('The stack whose config the test starts from.'),
  config: mapping('Config values for this test only.'),
  run: text('Only plan, or also deploy into a throw-away sandbox.', ['preview', 'up']),
  expect: texts('Expressions that must be true, such as ${plan.summary.create = 2}.'),
  expectError: text('Text that an error must hold.'),
  description,
};
