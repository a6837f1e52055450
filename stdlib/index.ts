import { fileURLToPath } from 'node:url';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** What comes with Drystone. Each entry loads when a program first uses it. */
export const builtIn = {
  providers: {
    core: () => import('./providers/core/index.js'),
    local: () => import('./providers/local/index.js'),
    random: () => import('./providers/random/index.js'),
    aws: () => import('./providers/aws/index.js'),
    azure: () => import('./providers/azure/index.js'),
    gcp: () => import('./providers/gcp/index.js'),
    kubernetes: () => import('./providers/kubernetes/index.js'),
    drystone: () => import('./providers/drystone/index.js'),
  },
  /** Components and policies, by the name after `std:`. Each gives its file, and `load` unless that file is YAML. */
  modules: {
    StaticSite: { file: beside('./components/static-site.js'), load: () => import('./components/static-site.js') },
    AwsNetwork: { file: beside('./components/aws-network.yaml') },
    AwsFunction: { file: beside('./components/aws-function.yaml') },
    AwsQueue: { file: beside('./components/aws-queue.yaml') },
    AwsDatabase: { file: beside('./components/aws-database.yaml') },
    AwsContainerService: { file: beside('./components/aws-container-service.yaml') },
    AwsWebsite: { file: beside('./components/aws-website.yaml') },
    AwsRole: { file: beside('./components/aws-role.yaml') },
    AwsCertificate: { file: beside('./components/aws-certificate.yaml') },
    BucketFiles: { file: beside('./components/bucket-files.js'), load: () => import('./components/bucket-files.js') },
    SecureBucket: { file: beside('./components/secure-bucket.yaml') },
    DataLake: { file: beside('./components/data-lake.yaml') },
    AnalyticsDataset: {
      file: beside('./components/analytics-dataset.js'),
      load: () => import('./components/analytics-dataset.js'),
    },
    AzureNetwork: { file: beside('./components/azure-network.yaml') },
    AzureWebApp: { file: beside('./components/azure-web-app.yaml') },
    AzureDatabase: { file: beside('./components/azure-database.yaml') },
    AzureWebsite: { file: beside('./components/azure-website.yaml') },
    GoogleNetwork: { file: beside('./components/google-network.yaml') },
    GoogleService: { file: beside('./components/google-service.yaml') },
    GoogleDatabase: { file: beside('./components/google-database.yaml') },
    KubernetesApp: { file: beside('./components/kubernetes-app.yaml') },
    KubernetesManifests: {
      file: beside('./components/kubernetes-manifests.js'),
      load: () => import('./components/kubernetes-manifests.js'),
    },
    AzureContainerFiles: {
      file: beside('./components/azure-container-files.js'),
      load: () => import('./components/azure-container-files.js'),
    },
    RequiredTags: { file: beside('./policies/required-tags.js'), load: () => import('./policies/required-tags.js') },
    NothingPublic: { file: beside('./policies/nothing-public.js'), load: () => import('./policies/nothing-public.js') },
    ProtectData: { file: beside('./policies/protect-data.js'), load: () => import('./policies/protect-data.js') },
  },
};
