import type { GroupSpec } from './command-spec.js';
import { REMOTE } from './run-commands.js';

export const STACK: GroupSpec = {
  usage: 'stack',
  help: 'Make, list, compare, choose and remove stacks',
  examples: ['stack list', 'stack select prod'],
  commands: [
    {
      usage: 'init <name>',
      help: 'Make a new stack',
      flags: [
        { flags: '--sandbox', help: 'rehearse on this computer, with no cloud account' },
        { flags: '--extends <file>', help: 'build on the settings in this file' },
        { flags: '--copy <stack>', help: "start with a copy of this stack's settings, without its secrets" },
      ],
      examples: ['stack init qa', 'stack init trial --sandbox', 'stack init qa --copy prod'],
      load: async () => (await import('./commands/stack.js')).initStack,
    },
    {
      usage: 'list',
      help: "List the project's stacks",
      examples: ['stack list'],
      load: async () => (await import('./commands/stack.js')).listStacks,
    },
    {
      usage: 'diff <first> <second>',
      help: 'Compare the settings and the deployed resources of two stacks',
      examples: ['stack diff staging prod'],
      load: async () => (await import('./commands/stack.js')).diffStacks,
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

export const CONFIG: GroupSpec = {
  usage: 'config',
  help: "Read and change a stack's config values",
  examples: ['config list', 'config set region us-east-1 --stack prod'],
  commands: [
    {
      usage: 'set <name> [value]',
      help: 'Save a value in the stack file. With no value, read it from a hidden prompt or standard input',
      flags: [
        { flags: '--secret', help: 'encrypt the value' },
        { flags: '--force', help: 'save it although the program cannot use it' },
      ],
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

export const STATE: GroupSpec = {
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
      flags: [REMOTE],
      examples: ['state adopt note 7'],
      load: async () => (await import('./commands/state-edit.js')).adoptState,
    },
    {
      usage: 'forget [address]',
      help: 'Stop managing a resource, without deleting it',
      flags: [{ flags: '--provider <name>', help: 'forget every resource of this provider' }, REMOTE],
      examples: ['state forget orders', 'state forget --provider kubernetes'],
      load: async () => (await import('./commands/state-edit.js')).forgetState,
    },
    {
      usage: 'move <from> <to>',
      help: 'Give a resource, a loop or a component another address',
      flags: [REMOTE],
      examples: ['state move orders sales'],
      load: async () => (await import('./commands/state-edit.js')).moveState,
    },
    {
      usage: 'rename',
      help: 'Keep the resources after the project or the stack has been renamed',
      examples: ['state rename --stack prod'],
      load: async () => (await import('./commands/state-edit.js')).renameState,
    },
    {
      usage: 'detach',
      help: "In a copy of a project or a stack, let go of the original's resources",
      examples: ['state detach --stack prod'],
      load: async () => (await import('./commands/state-edit.js')).detachState,
    },
    {
      usage: 'export [file]',
      help: 'Write the whole state, with its secrets still encrypted, to a file or standard output',
      examples: ['state export backup.json'],
      load: async () => (await import('./commands/state-edit.js')).exportState,
    },
    {
      usage: 'import <file>',
      help: 'Replace the state with an exported one',
      flags: [{ flags: '--force', help: 'also accept another state, or one that lacks resources' }, REMOTE],
      examples: ['state import backup.json'],
      load: async () => (await import('./commands/state-edit.js')).importState,
    },
    {
      usage: 'restore [snapshot]',
      help: 'List the kept snapshots and backups of the state, or go back to one',
      flags: [REMOTE],
      examples: ['state restore', 'state restore snapshots/000000000042.log'],
      load: async () => (await import('./commands/state-edit.js')).restoreState,
    },
    {
      usage: 'unlock',
      help: 'Free the lock of a run that has died',
      examples: ['state unlock --stack prod'],
      load: async () => (await import('./commands/state-edit.js')).unlockState,
    },
    {
      usage: 'migrate <place>',
      help: 'Move the state to another place, and verify the copy first',
      flags: [REMOTE],
      examples: ['state migrate s3://acme-state/shop --stack prod'],
      load: async () => (await import('./commands/state-edit.js')).migrateState,
    },
  ],
};

export const SECRETS: GroupSpec = {
  usage: 'secrets',
  help: "Manage the key of a stack's secrets",
  examples: ['secrets rotate'],
  commands: [
    {
      usage: 'rotate [source]',
      help: 'Encrypt config and state afresh, under a new key or another source of keys',
      flags: [REMOTE],
      examples: ['secrets rotate', 'secrets rotate awskms://alias/shop --stack prod'],
      load: async () => (await import('./commands/secrets.js')).rotateSecrets,
    },
  ],
};

export const PROVIDER: GroupSpec = {
  usage: 'provider',
  help: 'Add and list providers, and offer one to Pulumi',
  examples: ['provider list'],
  commands: [
    {
      usage: 'add <source> [version]',
      help: 'Install a Terraform provider, add it to the program, and lock its version',
      flags: [
        { flags: '--name <name>', help: 'its name in the program' },
        { flags: '--upgrade', help: 'take the newest allowed version, not the locked one' },
      ],
      examples: ['provider add hashicorp/aws', 'provider add hashicorp/tls 4.3.0 --name certs'],
      load: async () => (await import('./commands/provider.js')).addProvider,
    },
    {
      usage: 'list',
      help: "List the program's providers, with their versions",
      examples: ['provider list'],
      load: async () => (await import('./commands/provider.js')).listProviders,
    },
    {
      usage: 'serve <file> [engine]',
      help: 'Offer a TypeScript provider as a Pulumi plugin, and print its port',
      flags: [
        { flags: '--name <name>', help: "the Pulumi package's name, if not the file's" },
        { flags: '--install', help: 'only install it as a plugin, so that Pulumi starts it by itself' },
        { flags: '--schema', help: "only print the Pulumi package's schema" },
      ],
      examples: ['provider serve ./acme.ts --install', 'provider serve ./acme.ts --schema'],
      load: async () => (await import('./commands/provider-serve.js')).serveProvider,
    },
  ],
};

export const COMPONENT: GroupSpec = {
  usage: 'component',
  help: 'Fetch and upgrade components from git',
  examples: ['component install'],
  commands: [
    {
      usage: 'install [repository]',
      help: "Fetch the program's components from git, and pin their commits",
      flags: [{ flags: '--upgrade', help: 'take the commit that each version names now, not the pinned one' }],
      examples: ['component install', 'component install team/parts --upgrade'],
      load: async () => (await import('./commands/component.js')).installComponents,
    },
  ],
};
