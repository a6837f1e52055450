import { defineProvider } from '../../../src/plugin/index.js';
import { connect } from './client.js';
import { deploymentSettings } from './deployment-settings.js';
import { environment } from './environment.js';
import { schedule } from './schedule.js';
import { stack } from './stack.js';
import { tag } from './tag.js';
import { team } from './team.js';
import { token } from './token.js';
import { webhook } from './webhook.js';

export default defineProvider({
  description: "A team server's stacks, environments, teams, tokens, webhooks and schedules.",
  config: {
    url: {
      type: 'string',
      pattern: '^https?://[^\\s/@?#]+/?$',
      message: 'Write only the address of the server, without a project, such as https://drystone.example.com.',
      description: 'The address of the server, such as https://drystone.example.com.',
    },
    token: {
      type: 'string',
      optional: true,
      secret: true,
      min: 1,
      description: 'A token for that server. The default is DRYSTONE_TOKEN, or else what drystone login has saved.',
    },
  },
  resources: {
    Stack: stack,
    Environment: environment,
    Team: team,
    Token: token,
    Webhook: webhook,
    Tag: tag,
    DeploymentSettings: deploymentSettings,
    Schedule: schedule,
  },
  connect,
});
