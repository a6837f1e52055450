/** Pulumi's providers for Azure put a resource that states no location where its resource group is. */
import { declarationOf } from '../../core/declaration.js';
import { fieldOf } from '../../core/value.js';
import type { TypeSchema } from '../../plugin/provider-contract.js';

/** Where the classic provider puts a resource group that states no location. */
export const AZURE_LOCATION_KEY = 'azure:location';

export interface LocationRule {
  /** Drystone's type for a resource group, and Pulumi's function that reads one by the input `nameInput`. */
  readonly groupType: string;
  readonly reader: string;
  readonly nameInput: string;
  /** Whether the provider's own setting `location` comes first. */
  readonly hasSetting: boolean;
}

const RULES: Readonly<Record<string, LocationRule>> = {
  azure: {
    groupType: 'azurerm_resource_group',
    reader: 'azure:core:getResourceGroup',
    nameInput: 'name',
    hasSetting: false,
  },
  'azure-native': {
    groupType: 'Microsoft.Resources/resourceGroups',
    reader: 'azure-native:resources:getResourceGroup',
    nameInput: 'resourceGroupName',
    hasSetting: true,
  },
};

/** Undefined if Pulumi fills in no location for the type. */
export function locationRuleOf(token: string, { inputs }: TypeSchema): LocationRule | undefined {
  const [rule, declared] = [fieldOf(RULES, token.split(':')[0] ?? ''), fieldOf(inputs, 'location')];
  // A native type that does not move with its location, such as a child resource, needs none.
  return declared === undefined || (rule?.hasSetting && !declarationOf(declared).replaces) ? undefined : rule;
}
