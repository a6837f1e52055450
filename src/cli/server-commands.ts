import type { CommandSpec, FlagSpec } from './command-spec.js';

const STORAGE: readonly FlagSpec[] = [
  { flags: '--data <folder>', help: "the folder for the server's data" },
  { flags: '--database <address>', help: 'a postgres:// address, in place of SQLite; or set DRYSTONE_DATABASE' },
];

const OPERATOR_COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'token',
    help: "Print an administrator's token",
    flags: STORAGE,
    examples: ['server token --data ./server'],
    load: async () => (await import('./commands/server.js')).token,
  },
  {
    usage: 'backup <file>',
    help: "Write the server's database to a new file, also while the server runs",
    flags: STORAGE,
    examples: ['server backup monday.backup --data ./server'],
    load: async () => (await import('./commands/server.js')).backup,
  },
  {
    usage: 'restore <file>',
    help: 'Fill an empty database from a backup',
    flags: STORAGE,
    examples: ['server restore monday.backup --data ./new-server'],
    load: async () => (await import('./commands/server.js')).restore,
  },
  {
    usage: 'rotate-key',
    help: 'Replace the master key of a server that is stopped',
    flags: STORAGE,
    examples: ['server rotate-key --data ./server'],
    load: async () => (await import('./commands/server.js')).rotateKey,
  },
];

/** The commands that run the team server, or talk to it. */
export const SERVER_COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'login <url>',
    help: 'Sign in to a team server',
    flags: [{ flags: '--with-token', help: 'read a token from standard input, in place of using a browser' }],
    examples: ['login https://drystone.example.com', 'login https://drystone.example.com --with-token'],
    load: async () => (await import('./commands/login.js')).login,
  },
  {
    usage: 'logout [url]',
    help: 'Sign out of a team server',
    examples: ['logout', 'logout https://drystone.example.com'],
    load: async () => (await import('./commands/login.js')).logout,
  },
  {
    usage: 'whoami [url]',
    help: 'Show who you are on a team server, and your roles',
    examples: ['whoami', 'whoami https://drystone.example.com'],
    load: async () => (await import('./commands/login.js')).whoami,
  },
  {
    usage: 'server',
    help: 'Run the team server',
    flags: [
      ...STORAGE,
      { flags: '--port <n>', help: 'the port to listen on; 7700 if left out' },
      { flags: '--host <address>', help: 'the address to listen on, in place of loopback' },
      { flags: '--url <address>', help: 'the address at which people reach the server' },
      { flags: '--tls-cert <file>', help: 'the certificate for https, with its chain, as PEM' },
      { flags: '--tls-key <file>', help: "the certificate's private key, as PEM" },
      {
        flags: '--trust-proxy <address>',
        help: 'the IP address or range of a proxy that provides https; may be repeated',
        repeatable: true,
      },
      { flags: '--public-metrics', help: 'let anyone read /metrics' },
      {
        flags: '--allow-network <host>',
        help: 'a private host or range that webhooks and git may reach; may be repeated',
        repeatable: true,
      },
      { flags: '--no-runner', help: 'leave all jobs to drystone runner' },
      { flags: '--demo', help: 'try the console on example projects; nothing is real, and nothing is kept' },
    ],
    examples: ['server --demo', 'server --data ./server', 'server token --data ./server'],
    commands: OPERATOR_COMMANDS,
    load: async () => (await import('./commands/server.js')).server,
  },
];
