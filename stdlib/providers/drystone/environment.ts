import type { InferFields, Json } from '../../../src/plugin/index.js';
import { defineNamed, type Shown } from './define-named.js';
import { DESCRIPTION, NAME, OWN_NAME, pathIn } from './names.js';

const text = (description: string) => ({ type: 'string', description }) as const;
const optionalText = (description: string) => ({ ...text(description), optional: true }) as const;

const IDENTITY = {
  aws: {
    optional: true,
    description: 'Who runs are in AWS.',
    fields: { role: text('The ARN of an IAM role.'), previewRole: optionalText('The role for previews.') },
  },
  azure: {
    optional: true,
    description: 'Who runs are in Azure.',
    fields: {
      tenant: text("The tenant's id."),
      client: text("The application's client id."),
      previewClient: optionalText('The client id for previews.'),
      subscription: optionalText("The subscription's id."),
    },
  },
  google: {
    optional: true,
    description: 'Who runs are in Google Cloud.',
    fields: {
      provider: text('The full name of a workload identity provider.'),
      serviceAccount: optionalText("A service account's email address."),
      previewServiceAccount: optionalText('The service account for previews.'),
    },
  },
} as const;

const INPUTS = {
  name: OWN_NAME,
  description: DESCRIPTION,
  stacks: {
    type: 'list',
    items: {
      type: 'string',
      pattern: '^(\\*|[\\w.-]{1,100})/(\\*|[\\w.-]{1,100})$',
      message: 'Write PROJECT/STACK, where either may be *.',
    },
    default: [],
    unordered: true,
    description: 'The stacks that may use it. Each is PROJECT/STACK, where either may be *.',
  },
  imports: {
    type: 'list',
    items: { ...NAME, reference: 'name' },
    default: [],
    max: 20,
    description: 'Other environments. A later one wins over an earlier one, and its own values win over all.',
  },
  config: { type: 'map', default: {}, description: 'Config values. A secret stays secret on the server.' },
  variables: {
    type: 'map',
    values: 'string',
    default: {},
    description: 'Environment variables for providers and commands.',
  },
  previewVariables: {
    type: 'map',
    values: 'string',
    default: {},
    description: 'The variables that previews get in place of the secret ones.',
  },
  secrets: {
    type: 'list',
    items: {
      type: 'string',
      pattern: '^(config|variables|previewVariables)\\..+$',
      message: 'Write config.NAME, variables.NAME or previewVariables.NAME.',
    },
    default: [],
    unordered: true,
    description:
      'Secrets whose values only the server has, such as variables.API_KEY. Those that are given here are added by themselves.',
  },
  identity: { optional: true, fields: IDENTITY, description: "The cloud identities that the stacks' runs sign in as." },
} as const;

const PARTS = ['config', 'variables', 'previewVariables'] as const;

type Inputs = InferFields<typeof INPUTS>;
type Part = (typeof PARTS)[number];
/** The server shows a secret without its value, and keeps one that is sent so. */
type Entries = Readonly<Record<string, { readonly value?: Json; readonly secret?: boolean }>>;
type ShownEnvironment = Shown & Partial<Omit<Inputs, Part> & Record<Part, Entries>>;

const secretsIn = ({ secrets }: Inputs, part: Part): string[] =>
  secrets.flatMap((path) => (path.startsWith(`${part}.`) ? path.slice(part.length + 1) : []));

function entriesOf(inputs: Inputs, part: Part): Entries {
  const values = new Map<string, Json>(Object.entries(inputs[part]));
  const secrets = secretsIn(inputs, part);
  const names = [...values.keys(), ...secrets];
  return Object.fromEntries(names.map((name) => [name, { value: values.get(name), secret: secrets.includes(name) }]));
}

function valuesOf<P extends Part>(shown: ShownEnvironment, recorded: Inputs | undefined, part: P): Inputs[P] {
  const known = new Map<string, Json>(Object.entries(recorded?.[part] ?? {}));
  const values = Object.entries<Entries[string]>(shown[part] ?? {}).map(([name, { value, secret }]) => [
    name,
    secret ? known.get(name) : value,
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined)) as Inputs[P];
}

export const environment = defineNamed({
  description: 'A set of config values, secrets and variables that stacks share.',
  example: 'name: europe\nstacks: [shop/*]\nvariables:\n  AWS_REGION: eu-west-1',
  inputs: INPUTS,
  derive: {
    secrets({ inputs, isSecret }) {
      const given = PARTS.flatMap((part) =>
        Object.keys(inputs[part]).flatMap((name) => (isSecret(part, name) ? `${part}.${name}` : [])),
      );
      return [...new Set([...inputs.secrets, ...given])];
    },
  },
  // The program could not bring back a secret that only the server has.
  holdsData: ({ inputs }) =>
    PARTS.some((part) => secretsIn(inputs, part).some((name) => !Object.keys(inputs[part]).includes(name))),
  noun: 'environment',
  idForms: ['NAME'],
  id: ({ name }) => name,
  path: pathIn('environments'),
  inputsOf(shown: ShownEnvironment, name, recorded) {
    const { description = '', stacks = [], imports = [], identity } = shown;
    return {
      name,
      description,
      stacks,
      imports,
      config: valuesOf(shown, recorded, 'config'),
      variables: valuesOf(shown, recorded, 'variables'),
      previewVariables: valuesOf(shown, recorded, 'previewVariables'),
      secrets: PARTS.flatMap((part) =>
        Object.entries(shown[part] ?? {}).flatMap(([key, { secret }]) => (secret ? `${part}.${key}` : [])),
      ),
      identity,
    };
  },
  save({ client, path, inputs, mark, version }) {
    const { description, stacks, imports, identity } = inputs;
    const parts = Object.fromEntries(PARTS.map((part) => [part, entriesOf(inputs, part)]));
    return client.change('PUT', path, { description, stacks, imports, identity, ...parts, mark, version });
  },
});
