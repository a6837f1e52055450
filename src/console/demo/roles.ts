import type { Role } from '../../server/access/roles.js';
import { api } from '../api/client.js';

const CODE = 'demo code';

/** What to try with each. */
export const ROLES: Readonly<Record<Role, string>> = {
  requester: 'Change a setting of shop / prod, watch the plan follow, and ask for approval.',
  approver: 'Review the plan that waits for shop / prod. It would lose data.',
  deployer: 'Compare the stacks of shop, and promote a setting from dev to staging.',
  admin: 'Look at people, policies, templates and the audit log under Administration.',
  viewer: 'See every stack and its history, and change nothing.',
};

/** The code is in the link that the demo printed. The browser keeps it, for the next change of role. */
export async function becomeRole(role: string, code = ''): Promise<void> {
  const given = code || (localStorage.getItem(CODE) ?? '');
  await api.post('/api/demo/sign-in', { role, code: given });
  localStorage.setItem(CODE, given);
}
