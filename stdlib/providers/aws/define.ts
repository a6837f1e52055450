import { definersFor, type CallContext } from '../../../src/plugin/index.js';
import type { Session } from './connection/session.js';
import type { Settings } from './settings.js';

export type Context = CallContext<Settings, Session>;

export const { defineResource, defineLookup } = definersFor<Settings, Session>();
