/** Who may do what. Every route names one of these actions. */
export const ACTIONS = {
  read: 'see stacks, their resources and their runs',
  request: 'ask for previews and deployments',
  'change-settings': "change a stack's settings",
  approve: 'approve or decline a plan',
  'change-program': 'upload a program',
  deploy: 'deploy where no approval is required',
  'read-state': "read a stack's state",
  'write-state': "write a stack's state",
  'use-key': "use a stack's key and secrets",
  'create-stack': 'make projects and stacks',
  administer: 'administer',
  'take-jobs': 'take jobs as a runner',
  report: 'report as a job',
} as const;

export type Action = keyof typeof ACTIONS;

export const ROLE_NAMES = ['viewer', 'requester', 'approver', 'deployer', 'admin'] as const;
export type Role = (typeof ROLE_NAMES)[number];

const REQUESTER: readonly Action[] = ['read', 'request', 'change-settings'];
const DEPLOYER: readonly Action[] = [
  ...REQUESTER,
  'change-program',
  'deploy',
  'read-state',
  'write-state',
  'use-key',
  'create-stack',
];

export const ROLES: Readonly<Record<Role, readonly Action[]>> = {
  viewer: ['read'],
  requester: REQUESTER,
  approver: [...REQUESTER, 'approve'],
  deployer: DEPLOYER,
  admin: [...DEPLOYER, 'approve', 'administer'],
};
