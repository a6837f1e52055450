import Type, { type Static } from 'typebox';
import { Grant } from '../access/schemas.js';
import { Fields, Name, Text, Time } from '../http/schemas.js';
import { Allowed } from '../stacks/schemas.js';

export const Password = Type.String({ maxLength: 1000, format: 'password' });
export const Code = Text(200);

export const Person = Fields({
  name: Name,
  displayName: Text(200),
  email: Type.Optional(Type.String({ description: 'As the OIDC provider gave it' })),
  signsInWith: Type.Enum(['password', 'sso', 'token']),
  invited: Type.Boolean({ description: 'They have not used their invitation yet' }),
  disabled: Type.Boolean(),
  teams: Type.Array(Name),
  created: Time,
});
export type Person = Static<typeof Person>;

export const Link = Fields({ url: Type.String({ description: 'It works once, and is shown once' }), expires: Time });
export type Link = Static<typeof Link>;

export const Me = Fields({
  name: Type.String({ description: 'As the audit log shows it' }),
  kind: Type.Enum(['session', 'person', 'team', 'runner', 'job']),
  person: Type.Optional(Person),
  teams: Type.Array(Name),
  grants: Type.Array(Grant, { description: "The caller's own, and those of their teams" }),
  project: Type.Optional(Type.String({ description: 'The token is of no use outside this project' })),
  allowed: Allowed,
  expires: Time,
  demo: Type.Optional(Type.Boolean({ description: 'The server is the demo' })),
});
export type Me = Static<typeof Me>;

export const SignInOptions = Fields({
  setUpOpen: Type.Boolean({ description: 'The server has no administrator yet' }),
  password: Type.Boolean({ description: 'Someone has a password' }),
  sso: Type.Optional(Fields({ label: Type.String() })),
  demo: Type.Optional(Type.Boolean({ description: 'The server is the demo' })),
});
export type SignInOptions = Static<typeof SignInOptions>;

export const WaitingLogin = Fields({
  client: Type.String({ description: 'What the computer calls itself' }),
  address: Type.String({ description: 'The network address that it asked from' }),
  expires: Time,
});
export type WaitingLogin = Static<typeof WaitingLogin>;
