import { fieldOf } from '../../../core/value.js';
import { officialName } from '../facts/known-providers.js';
import { aws } from './aws.js';
import { azurerm } from './azurerm.js';
import { google } from './google.js';
import { kubernetes } from './kubernetes.js';
import type { Recipe } from './recipe.js';

const RECIPES: Readonly<Record<string, Recipe>> = { aws, azurerm, google, 'google-beta': google, kubernetes };

/** Undefined for a provider that a sandbox must never configure. */
export function recipeFor(source: string): Recipe | undefined {
  return fieldOf(RECIPES, officialName(source) ?? '');
}
