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

const description = text('A description for people who read this file.');

const BODY_KEYS = {
  description,
  variables: mapping('Named values. Compute a value once, and use it in several places.'),
  lookups: key('Existing things that Drystone reads but does not manage, by name.'),
  resources: key('The resources that should exist, by name.'),
  outputs: mapping('The values to show after a deployment, by name.'),
};

export const PROGRAM_KEYS = {
  name: text("The project's name. It belongs in the main file only."),
  ...BODY_KEYS,
  program: text('A TypeScript file that declares resources, lookups and outputs, such as ./main.ts.'),
  include: texts('More files with the same sections, such as resources/*.yaml. Paths are relative to this file.'),
  config: key('The values that may differ from stack to stack. Read one as ${config.name}.'),
  providers: key('The clouds and services to use, with their settings.'),
  functions: key('Functions written in TypeScript, by name. Call one as $name(...).'),
  policies: key('Rules that every plan must follow, by name.'),
  state: text('Where the state, the record of what was deployed, is stored, such as s3://bucket/shop. The default is .drystone/.'),
};

export const COMPONENT_KEYS = {
  ...BODY_KEYS,
  inputs: key('The properties that this component takes. Read one as ${inputs.name}.'),
  providers: key('The providers that this component needs. The program gives their settings.'),
};

export const NEEDED_PROVIDER_KEYS = {
  source: text('terraform:NAMESPACE/NAME, or a built-in provider.'),
  version: text('The versions of a Terraform provider that the component works with, such as ~> 6.0.'),
};

export const RESOURCE_KEYS = {
  type: text('A resource type such as aws:dynamodb:Table, or the path of a component.'),
  properties: mapping("The resource's settings. To list them, run: drystone explain TYPE"),
  options: key('Options for how Drystone manages the resource, such as protect.'),
  when: flag("The resource exists only if this is true, as in ${stack = 'prod'}."),
  forEach: key('A list or a mapping. One resource is created for each item. Read the item as ${each.key} and ${each.value}.'),
  key: text('For a loop over a list of mappings: the expression that gives each item its key. The default is the field called name.'),
  description,
};

const timeout = (step: string): Declaration => text(`How long to wait for ${step}, such as 10m.`);

export const OPTION_KEYS: Keys<OptionName> = {
  dependsOn: texts('Resources that must be deployed first, besides those that the properties refer to.'),
  provider: texts('The name of the provider to use. A component takes a list, one for each cloud.'),
  protect: flag('Refuse every plan that would delete or replace this resource.'),
  retainOnDelete: flag('When the resource is removed from the program, stop managing it instead of deleting it.'),
  ignoreChanges: texts('Properties whose changes are ignored, such as tags.*.'),
  replaceOnChanges: texts('Properties for which any change replaces the resource.'),
  replaceWith: texts('Resources whose replacement also replaces this one.'),
  deleteBeforeReplace: flag('In a replacement, delete the old resource first (true) or create the new one first (false).'),
  holdsData: flag("Whether deleting the resource loses data. This overrides Drystone's own judgement."),
  aliases: texts("The resource's earlier names or addresses, so that renaming it does not delete it."),
  import: text('The id of an existing object. Drystone manages that object instead of creating one.'),
  takeOver: text("Allows importing an object that another stack has marked as its own. Give that stack's mark."),
  additionalSecretOutputs: texts('Outputs to treat as secret.'),
  timeouts: key('How long each step may take.', {
    fields: { create: timeout('a create'), update: timeout('an update'), delete: timeout('a delete') },
  }),
  sandboxOutputs: mapping('Outputs to use in a sandbox stack, in place of invented ones. Other stacks ignore this.'),
};

const { dependsOn, provider, sandboxOutputs } = OPTION_KEYS;
export const LOOKUP_OPTION_KEYS = { dependsOn, provider, sandboxOutputs };

export const DECLARATION_KEYS = {
  type: text('The kind of value. If left out, it is the kind that the default has.', TYPE_NAMES),
  default: key('The value if none is given.'),
  description,
  optional: flag('The value may be left out.'),
  secret: flag('The value is stored encrypted and never shown.'),
  allowed: key('The only values that are accepted.', { type: 'list' }),
  pattern: text('A regular expression that the text must match.'),
  min: key('The minimum: of a number, of the length of a text, or of the number of items.', { type: 'number' }),
  max: key('The maximum: of a number, of the length of a text, or of the number of items.', { type: 'number' }),
  message: text('The message to show when a value breaks one of these rules.'),
  items: key('For a list: the type of each item.'),
  values: key('For a map: the type of each value.'),
  fields: key('For an object: the type of each field, by name.'),
};

export const INPUT_KEYS = { ...DECLARATION_KEYS, deferred: flag('The value may be unknown when planning.') };

export const PROVIDER_KEYS = {
  source: text('A built-in provider, a TypeScript file, an npm package, terraform:NAMESPACE/NAME, pulumi:NAME or pulumi:./path.'),
  version: text('The version of a Terraform or Pulumi provider.'),
  config: mapping("The provider's settings."),
  allowInSandbox: flag('Let this provider make real changes even in a sandbox stack.'),
  markObjects: flag('Tag each new object, so that it can be found if this computer is lost while creating it.'),
};

export const FUNCTION_KEYS = { source: text('A TypeScript file or an npm package.') };

export const POLICY_KEYS = {
  source: text('A ready-made policy: std:NAME, a TypeScript file, or an npm package.'),
  config: mapping('The settings of a ready-made policy.'),
  types: texts('The resource types that the rule applies to. The default is all types.'),
  when: flag('The rule applies only if this is true.'),
  require: flag('What must be true of each resource, as in ${resource.pointInTimeRecovery}.'),
  message: text('The message to show when the rule is broken.'),
  level: text('Whether a broken rule stops the plan or only gives a warning.', ['block', 'warn']),
  stacks: texts('The stacks that the rule applies to. The default is all stacks.'),
  onDestroy: flag('Also check the rule in destroy, on each resource that is deleted.'),
  description,
};

export const STACK_KEYS = {
  extends: texts('Files to inherit settings from. Paths are relative to this file.'),
  sandbox: flag('Rehearse on this computer, with no cloud account.'),
  state: text("Where this stack's state is stored. This overrides the setting in the program."),
  secrets: text('Where the key for secrets comes from: keyfile, passphrase, or the address of a key in a cloud.'),
  environments: texts('Environments on the team server to take config and variables from. A later one wins.'),
  deployed: key('Drystone writes this note itself, to notice if the state goes missing.', {
    fields: { id: 'string', state: 'string' },
  }),
  config: mapping('The values of this stack, by name. For a secret, run: drystone config set NAME'),
  description,
};

export const TEST_FILE_KEYS = { tests: key('The tests, by name. A good name is a sentence that says what is checked.') };

export const TEST_KEYS = {
  stack: text('The stack whose config the test starts from.'),
  config: mapping('Config values for this test only.'),
  sandboxOutputs: mapping('Outputs for simulated resources and lookups in this test, by address.'),
  run: text('Whether to only plan, or also deploy to a temporary sandbox.', ['preview', 'up']),
  expect: texts('Expressions that must be true, such as ${plan.summary.create = 2}.'),
  expectError: text("The test expects an error. Give its code, or words from its message or hint."),
  description,
};
