/** All that is used of the official client. The build bundles it into this module, so the package is not installed. */
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
