/** What comes with Drystone. Each entry loads when a program first uses it. */
export const builtIn = {
  providers: {
    core: () => import('./providers/core/index.js'),
    local: () => import('./providers/local/index.js'),
    random: () => import('./providers/random/index.js'),
    aws: () => import('./providers/aws/index.js'),
    azure: () => import('./providers/azure/index.js'),
    gcp: () => import('./providers/gcp/index.js'),
  },
  /** Components and policies, by the name after `std:`. Each gives its file, and `load` unless that file is YAML. */
  modules: {},
};
