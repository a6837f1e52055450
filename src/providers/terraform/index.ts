/** Runs Terraform and OpenTofu providers. Import this lazily: it brings in protobuf and MessagePack. */
export type { Adopted, StateInstance } from './adopt-instance.js';
export type { TerraformConnection } from './connect.js';
export { openTerraformProvider, type TerraformProvider } from './open-provider.js';
export { parseExactJson } from './values/exact-number.js';
