import type { TableText } from '../read-table.js';
import { TABLE as aws } from './aws.js';
import { TABLE as awsNative } from './aws-native.js';
import { TABLE as azureNative } from './azure-native.js';
import { TABLE as azure } from './azure.js';
import { TABLE as gcp } from './gcp.js';
import { TABLE as random } from './random.js';
import { TABLE as tls } from './tls.js';

export const TABLES: Readonly<Record<string, TableText>> = {
  aws,
  'aws-native': awsNative,
  azure,
  'azure-native': azureNative,
  gcp,
  random,
  tls,
};
