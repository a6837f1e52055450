import Type, { type Static } from 'typebox';
import { ACTIONS, type Action } from '../access/roles.js';
import { Order } from '../catalogue/schemas.js';
import { Count, Fields, MARKED, Name, Named, Text, Time } from '../http/schemas.js';
import { RunBrief } from '../runs/schemas.js';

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
  /** Of the description, the environments and the need for approval. */
  version: Count,
  tags: Named(Text(200)),
  ...MARKED,
  created: Time,
  allowed: Allowed,
  lastRun: Type.Optional(RunBrief),
  /** The numbers of the runs that the caller may approve now. */
  waitingForMe: Type.Array(Count),
  /** What the last drift check found. Left out if a deployment came after it. */
  drift: Type.Optional(Fields({ count: Count, checked: Time })),
  /** It comes from the catalogue. */
  order: Type.Optional(Order),
});
export type Stack = Static<typeof Stack>;
