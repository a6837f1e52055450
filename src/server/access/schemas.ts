import Type, { type Static } from 'typebox';
import { Fields, MARKED, Name, Text, Time } from '../http/schemas.js';
import { ROLE_NAMES, type Role } from './roles.js';

export const RoleName = Type.Unsafe<Role>({ type: 'string', enum: [...ROLE_NAMES] });

/** With no project it covers the server, and with no stack the whole project. */
export const ScopedRole = Fields({ role: RoleName, project: Type.Optional(Name), stack: Type.Optional(Name) });
export type ScopedRole = Static<typeof ScopedRole>;
export const ScopedRoles = Type.Array(ScopedRole, { maxItems: 200 });

export const Grant = Fields({
  id: Type.String(),
  ...ScopedRole.properties,
  person: Type.Optional(Name),
  team: Type.Optional(Name),
});
export type Grant = Static<typeof Grant>;

export const Team = Fields({
  name: Name,
  description: Text(),
  members: Type.Array(Name),
  groups: Type.Array(Text(300), { description: 'Groups at the OIDC provider, whose people are members too' }),
  groupMembers: Type.Array(Name, { description: 'The people who are members only through those groups' }),
  grants: Type.Array(ScopedRole),
  version: Type.Integer(),
  ...MARKED,
  created: Time,
});
export type Team = Static<typeof Team>;

export const TOKEN_KINDS = ['person', 'team', 'runner'] as const;

export const Token = Fields({
  id: Type.String(),
  kind: Type.Enum(TOKEN_KINDS),
  name: Text(100),
  person: Type.Optional(Type.String({ description: "Whose it is. For a team's or a runner's token, who made it" })),
  team: Type.Optional(Name),
  project: Type.Optional(Name),
  created: Time,
  expires: Time,
  expired: Type.Optional(Type.Literal(true)),
  ...MARKED,
});
export type Token = Static<typeof Token>;

export const NewToken = Fields({ ...Token.properties, token: Type.String({ description: 'It is shown only once' }) });
export type NewToken = Static<typeof NewToken>;
