export const EVALUATOR_CODES = {
  'not-known-yet': 'A loop, a condition or an option needs a value that is not known until apply.',
  'dependency-cycle': 'Some names each need the next one first, so that none of them can start.',
  'secret-not-allowed': 'A secret is used where it would be shown, such as in a loop key, a condition or an option.',
  'unknown-type': 'No provider offers a type of that name, and it is no component.',
  'unknown-provider': 'A provider is not declared, or does not offer the type.',
  'unknown-stack': 'An expression compares the stack with a name that no stack of the project has.',
  'ambiguous-provider': 'Several providers offer a type, and the resource does not say which one to use.',
  'not-supported': 'The program asks for something that this version cannot do.',
  'invalid-loop': 'A forEach is given something that is no list or mapping, or an item has no usable key.',
  'invalid-option': 'An option of a resource has a value that cannot be used.',
};
