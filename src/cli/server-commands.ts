import type { CommandSpec } from './command-spec.js';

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
    usage: 'server [command]',
    help: 'Run the team server',
    flags: [
      { flags: '--data <folder>', help: "the folder for the server's data" },
      { flags: '--port <n>', help: 'the port to listen on; 7700 if left out' },
      { flags: '--host <address>', help: 'the address to listen on, in place of loopback' },
      { flags: '--url <address>', help: 'the address at which people reach the server' },
      { flags: '--database <address>', help: 'a postgres:// address, in place of SQLite' },
      {
        flags: '--allow-network <host>',
        help: 'a private host or range that webhooks and git may reach; may be repeated',
        repeatable: true,
      },
      { flags: '--no-runner', help: 'leave all jobs to drystone runner' },
    ],
    examples: ['server --data ./server', 'server token --data ./server'],
    load: async () => (await import('./commands/server.js')).server,
  },
];
