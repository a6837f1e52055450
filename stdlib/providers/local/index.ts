import { defineProvider } from '../../../src/plugin/index.js';
import { command } from './command.js';
import { file } from './file.js';

export default defineProvider({
  description: 'Files and commands on the computer that runs Drystone.',
  resources: { File: file, Command: command },
  connect: () => ({ place: {} }),
  sandbox: 'not-needed',
});
