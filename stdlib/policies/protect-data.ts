import { definePolicy } from '../../src/plugin/index.js';
import { exceptSetting, isExcepted } from './is-excepted.js';

export default definePolicy({
  description:
    'Requires protect or retainOnDelete on every resource that holds data. It applies in stacks with the word prod, production, prd or live in their name, unless you list others under stacks.',
  config: { except: exceptSetting },
  stacks: ['prod'],
  checkResource({ resource: { address, holdsData, options }, config, report }) {
    if (!holdsData || options.protect || options.retainOnDelete || isExcepted(address, config.except)) return;
    report({
      message: 'it holds data, and nothing stops it from being deleted',
      hint: 'Add "options: { protect: true }". To let it go, list it under "except" in the policy\'s config.',
    });
  },
});
