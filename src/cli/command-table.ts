import type { Context } from './context.js';
import type { Outcome } from './outcome.js';

export type Handler = (context: Context) => Promise<Outcome>;

export interface FlagSpec {
  /** As commander spells it: `-s, --stack <name>`. */
  readonly flags: string;
  readonly help: string;
  readonly repeatable?: true;
}

interface Described {
  /** The name, then the arguments: `set <name> [value]`. */
  readonly usage: string;
  readonly help: string;
  /** Each without the leading `drystone`. */
  readonly examples: readonly string[];
}

export interface LeafSpec extends Described {
  readonly flags?: readonly FlagSpec[];
  /** Its last argument is the user's own text, which may start with a dash and may be secret. */
  readonly freeText?: true;
  /** The folder given with `--cwd` need not exist yet. */
  readonly makesFolder?: true;
  readonly load: () => Promise<Handler>;
}

export interface GroupSpec extends Described {
  readonly commands: readonly CommandSpec[];
}

export type CommandSpec = LeafSpec | GroupSpec;

export const COMMON_FLAGS: readonly FlagSpec[] = [
  { flags: '-s, --stack <name>', help: 'the stack to use, in place of the selected one' },
  { flags: '-C, --cwd <folder>', help: "the project's folder, in place of the current one" },
  { flags: '--config <name=value>', help: 'a config value for this run only; may be repeated', repeatable: true },
  { flags: '-y, --yes', help: 'go ahead without asking' },
  { flags: '--json', help: 'print one JSON document' },
  { flags: '--events', help: 'print one JSON event a line' },
  { flags: '--show-secrets', help: 'show secret values' },
  { flags: '--no-color', help: 'print without colour' },
  { flags: '--version', help: 'print the version' },
];

const PARALLEL: FlagSpec = { flags: '--parallel <n>', help: 'how many calls to providers may run at once' };
const KEEP_GOING: FlagSpec = { flags: '--keep-going', help: 'after a failure, go on with what does not depend on it' };
const PLANNING: readonly FlagSpec[] = [
  { flags: '--target <address>', help: 'only this resource and what it needs; may be repeated', repeatable: true },
  { flags: '--no-refresh', help: 'do not read the real resources first' },
  PARALLEL,
];
const PREVIEWING: readonly FlagSpec[] = [
  ...PLANNING,
  { flags: '--replace <address>', help: 'replace this resource in any case; may be repeated', repeatable: true },
  { flags: '--details', help: 'also list the properties of what is created' },
];

const STACK: GroupSpec = {
  usage: 'stack',
  help: 'Make, list, choose and remove stacks',
  examples: ['stack list', 'stack select prod'],
  commands: [
    {
      usage: 'init <name>',
      help: 'Make a new stack',
      flags: [{ flags: '--sandbox', help: 'rehearse against emulated clouds on this computer' }],
      examples: ['stack init qa', 'stack init trial --sandbox'],
      load: async () => (await import('./commands/stack.js')).initStack,
    },
    {
      usage: 'list',
      help: "List the project's stacks",
      examples: ['stack list'],
      load: async () => (await import('./commands/stack.js')).listStacks,
    },
    {
      usage: 'select <name>',
      help: 'Choose the stack that commands use',
      examples: ['stack select prod'],
      load: async () => (await import('./commands/stack.js')).selectStack,
    },
    {
      usage: 'remove <name>',
      help: 'Remove a stack that holds no resources',
      examples: ['stack remove qa'],
      load: async () => (await import('./commands/stack.js')).removeStack,
    },
  ],
};

const CONFIG: GroupSpec = {
  usage: 'config',
  help: "Read and change a stack's config values",
  examples: ['config list', 'config set region us-east-1 --stack prod'],
  commands: [
    {
      usage: 'set <name> [value]',
      help: 'Save a value in the stack file. With no value, read it from a hidden prompt or standard input',
      flags: [{ flags: '--secret', help: 'encrypt the value' }],
      freeText: true,
      examples: ['config set region us-east-1', 'config set apiKey --secret', 'config set javaFlags -- --verbose'],
      load: async () => (await import('./commands/config.js')).setConfig,
    },
    {
      usage: 'get <name>',
      help: 'Print one value',
      examples: ['config get region', 'config get apiKey --show-secrets'],
      load: async () => (await import('./commands/config.js')).getConfig,
    },
    {
      usage: 'list',
      help: 'List every value, and where it comes from',
      examples: ['config list --stack prod'],
      load: async () => (await import('./commands/config.js')).listConfig,
    },
    {
      usage: 'remove <name>',
      help: 'Remove a value from the stack file',
      examples: ['config remove region'],
      load: async () => (await import('./commands/config.js')).removeConfig,
    },
  ],
};

const STATE: GroupSpec = {
  usage: 'state',
  help: 'Look at and correct the record of what a stack manages',
  examples: ['state list', 'state show orders'],
  commands: [
    {
      usage: 'list',
      help: 'List the resources that the stack manages',
      examples: ['state list'],
      load: async () => (await import('./commands/state.js')).listState,
    },
    {
      usage: 'show <address>',
      help: 'Show what is recorded about a resource, a loop or a component',
      examples: ['state show "tables[orders]"'],
      load: async () => (await import('./commands/state.js')).showState,
    },
    {
      usage: 'adopt <address> <id>',
      help: 'Record that a create which was cut short did succeed, with this id',
      examples: ['state adopt note 7'],
      load: async () => (await import('./commands/state.js')).adoptState,
    },
    {
      usage: 'forget <address>',
      help: 'Stop managing a resource, without deleting it',
      examples: ['state forget orders'],
      load: async () => (await import('./commands/state.js')).forgetState,
    },
  ],
};

/** Help is made from this table alone, so it loads no command. */
export const COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'new [template]',
    help: 'Start a project in this folder',
    flags: [
      { flags: '--name <name>', help: "the project's name, in place of the folder's" },
      { flags: '--list', help: 'list the templates, and make nothing' },
    ],
    makesFolder: true,
    examples: ['new', 'new --name shop', 'new --list'],
    load: async () => (await import('./commands/new.js')).startProject,
  },
  {
    usage: 'validate',
    help: 'Check the program against every stack, or against --stack',
    examples: ['validate', 'validate --stack prod'],
    load: async () => (await import('./commands/validate.js')).validate,
  },
  {
    usage: 'preview',
    help: 'Show the plan, and change nothing',
    flags: [...PREVIEWING, { flags: '--expect-no-changes', help: 'exit with status 2 if anything would change' }],
    examples: ['preview', 'preview --stack prod --expect-no-changes'],
    load: async () => (await import('./commands/preview.js')).preview,
  },
  {
    usage: 'up',
    help: 'Show the plan, ask, and apply it',
    flags: [
      ...PREVIEWING,
      KEEP_GOING,
      { flags: '--allow-data-loss', help: 'with --yes, allow a plan that loses data' },
    ],
    examples: ['up', 'up --stack prod --yes', 'up --target "tables[orders]"'],
    load: async () => (await import('./commands/up.js')).up,
  },
  {
    usage: 'destroy',
    help: 'Remove everything that the stack manages',
    flags: [...PLANNING, KEEP_GOING, { flags: '--allow-data-loss', help: 'accepted, but not needed here' }],
    examples: ['destroy --stack dev'],
    load: async () => (await import('./commands/destroy.js')).destroy,
  },
  {
    usage: 'drift',
    help: 'Report what changed outside Drystone',
    flags: [PARALLEL],
    examples: ['drift --stack prod'],
    load: async () => (await import('./commands/drift.js')).drift,
  },
  {
    usage: 'refresh',
    help: 'Record what changed outside Drystone',
    flags: [PARALLEL],
    examples: ['refresh --stack prod'],
    load: async () => (await import('./commands/refresh.js')).refresh,
  },
  {
    usage: 'output [name]',
    help: 'Print the outputs of the last deployment, or one of them',
    examples: ['output', 'output tableNames --json'],
    load: async () => (await import('./commands/output.js')).output,
  },
  {
    usage: 'eval <expression>',
    help: 'Print the value of one expression',
    freeText: true,
    examples: ['eval config.region', "eval '$count(config.tables)'"],
    load: async () => (await import('./commands/eval.js')).evaluate,
  },
  {
    usage: 'explain [topic]',
    help: 'Describe a type or an error code, or search for a word',
    examples: ['explain aws:dynamodb:Table', 'explain unknown-property', 'explain table'],
    load: async () => (await import('./commands/explain.js')).explain,
  },
  STACK,
  CONFIG,
  STATE,
];
