import Type, { type Static } from 'typebox';
import type { ProgramOutline } from '../../jobs/protocol.js';
import { Count, Described, Fields, Name, Named, Text, Time } from '../http/schemas.js';
import { Values } from '../settings/values.js';

/** It becomes part of a stack's name, which programs put into the names of resources. */
export const ShortName = Type.String({
  pattern: '^[a-z](-?[a-z0-9]){0,19}$',
  maxLength: 20,
  description: 'Up to 20 small letters, digits and single "-", starting with a letter',
});
const SettingNames = Type.Array(Text(200), { maxItems: 200, uniqueItems: true });

const OFFER = {
  title: Type.String({ minLength: 1, maxLength: 100 }),
  description: Type.Optional(Text()),
  sandbox: Type.Boolean(),
  /** The longest life in days. With it, every order needs an end date. */
  maxDays: Type.Optional(Type.Integer({ minimum: 1, maximum: 3650 })),
  /** How many one person may have at a time. */
  maxPerPerson: Type.Integer({ minimum: 1, maximum: 1000 }),
};

export const TemplateDefinition = Fields({
  ...OFFER,
  /** The stack whose deployed program is offered. */
  stack: Name,
  /** Who may order it, besides `people` and `teams`: the project's requesters, all who can sign in, or nobody. */
  audience: Type.Enum(['requesters', 'everyone', 'chosen']),
  people: Type.Optional(Type.Array(Text(200), { maxItems: 200 })),
  teams: Type.Optional(Type.Array(Name, { maxItems: 200 })),
  /** The settings that the form shows. The others are fixed. */
  fields: SettingNames,
  environments: Type.Optional(Type.Array(Name, { maxItems: 20 })),
  tags: Type.Optional(Named(Text(200), Name)),
});
export type TemplateDefinition = Static<typeof TemplateDefinition>;

export const Template = Fields({ project: Name, name: ShortName, version: Count, ...TemplateDefinition.properties });
export type Template = Static<typeof Template>;

/** A template, as someone who may order it sees it. */
export const Offer = Fields({
  project: Name,
  name: ShortName,
  version: Count,
  ...OFFER,
  outline: Described<ProgramOutline>('The settings of the form, and the values that it starts with'),
  /** How many more the caller may order. */
  left: Count,
});
export type Offer = Static<typeof Offer>;

export const OrderRequest = Fields({
  /** The stack is named TEMPLATE-NAME, with a random ending. */
  name: ShortName,
  settings: Type.Optional(Values),
  ends: Type.Optional(Time),
  message: Type.Optional(Text(500)),
  /** The version of the template that the form was drawn from. */
  version: Type.Optional(Count),
});
export type OrderRequest = Static<typeof OrderRequest>;

/** What a stack from the catalogue has besides. */
export const Order = Fields({
  template: ShortName,
  person: Type.String(),
  /** The settings that its requesters may change. */
  fields: SettingNames,
  ends: Type.Optional(Time),
  /** When it was destroyed for good. */
  ended: Type.Optional(Time),
});
export type Order = Static<typeof Order>;
