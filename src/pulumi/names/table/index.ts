import type { TableText } from '../read-table.js';
import { TABLE as aws } from './aws.js';
import { TABLE as azure } from './azure.js';
import { TABLE as gcp } from './gcp.js';
import { TABLE as random } from './random.js';
import { TABLE as tls } from './tls.js';

export const TABLES: Readonly<Record<string, TableText>> = { aws, azure, gcp, random, tls };
