import Type, { type Static } from 'typebox';
import { ACTIONS, type Action } from '../access/roles.js';
import { Fields, Name, Named, Text, Time } from '../http/schemas.js';

/** What the caller may do there. */
export const Allowed = Type.Array(Type.Unsafe<Action>({ type: 'string', enum: Object.keys(ACTIONS) }));

export const Project = Fields({ name: Name, description: Text(), created: Time, allowed: Allowed });
export type Project = Static<typeof Project>;

export const Stack = Fields({
  project: Name,
  name: Name,
  description: Text(),
  sandbox: Type.Boolean(),
  requiresApproval: Type.Boolean(),
  environments: Type.Array(Name),
  tags: Named(Text(200)),
  created: Time,
  allowed: Allowed,
});
export type Stack = Static<typeof Stack>;
