import { definersFor, type CallContext } from '../../../src/plugin/index.js';
import type { AwsClients } from './connection/clients.js';
import type { Settings } from './settings.js';

export type Context = CallContext<Settings, AwsClients>;

export const { defineResource, defineLookup } = definersFor<Settings, AwsClients>();
