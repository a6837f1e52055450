# What generate-names.ts cannot work out, or gets wrong.
# types: Pulumi's token without its package, and the type that it stands for, or null to refuse it.
#   For azure-native, Pulumi's parameter for each segment of the type may follow. A fixed name starts with "=".
# properties: by type, or under "*" for all, Drystone's name of a property and Pulumi's.
aws:
  types:
    account:AlternativeContact: aws_account_alternate_contact
    autoscaling:getAmiIds: aws_autoscaling_groups
    chime:VoiceConnectorOrganization: aws_chime_voice_connector_origination
    directconnect:LinkAggregationGroup: aws_dx_lag
    directoryservice:ConditionalForwader: aws_directory_service_conditional_forwarder
    directoryservice:LogService: aws_directory_service_log_subscription
    ec2:getDedicatedHost: aws_ec2_host
    ec2:getElasticIp: aws_eip
    lb:LoadBalancer: aws_lb
    location:RouteCalculation: aws_location_route_calculator
    quicksight:getQuicksightAnalysis: aws_quicksight_analysis
    s3:BucketV2: aws_s3_bucket
    s3:BucketAccelerateConfigurationV2: aws_s3_bucket_accelerate_configuration
    s3:BucketAclV2: aws_s3_bucket_acl
    s3:BucketCorsConfigurationV2: aws_s3_bucket_cors_configuration
    s3:BucketLifecycleConfigurationV2: aws_s3_bucket_lifecycle_configuration
    s3:BucketLoggingV2: aws_s3_bucket_logging
    s3:BucketObjectLockConfigurationV2: aws_s3_bucket_object_lock_configuration
    s3:BucketRequestPaymentConfigurationV2: aws_s3_bucket_request_payment_configuration
    s3:BucketServerSideEncryptionConfigurationV2: aws_s3_bucket_server_side_encryption_configuration
    s3:BucketVersioningV2: aws_s3_bucket_versioning
    s3:BucketWebsiteConfigurationV2: aws_s3_bucket_website_configuration
  properties:
    '*': { rest_api_id: restApi }
    aws_api_gateway_base_path_mapping: { api_id: restApi }
    aws_api_gateway_stage: { deployment_id: deployment }
    aws_api_gateway_vpc_link: { target_arns: targetArn }
    aws_cloudwatch_log_subscription_filter: { log_group_name: logGroup }
    aws_cloudwatch_metric_alarm: { alarm_name: name }
    aws_elastic_beanstalk_environment: { version_label: version }
    aws_lambda_function: { filename: code, function_name: name }
    aws_lambda_layer_version: { filename: code }
    aws_lambda_permission: { function_name: function }
    aws_s3_bucket_website_configuration: { routing_rule: routingRuleDetails }
    aws_sns_topic_subscription: { topic_arn: topic }
azure:
  types:
    appservice:SourceCodeToken: azurerm_app_service_source_control_token
    appservice:SourceControlToken: azurerm_source_control_token
    authorization:Assignment: azurerm_role_assignment
    authorization:RoleDefinition: azurerm_role_definition
    compute:RestorePointCollection: azurerm_virtual_machine_restore_point_collection
    eventhub:Domain: azurerm_eventgrid_domain
    eventhub:EventGridTopic: azurerm_eventgrid_topic
    eventhub:EventHubAuthorizationRule: azurerm_eventhub_authorization_rule
    eventhub:EventHubConsumerGroup: azurerm_eventhub_consumer_group
    eventhub:EventHubNamespace: azurerm_eventhub_namespace
    eventhub:EventHubNamespaceAuthorizationRule: azurerm_eventhub_namespace_authorization_rule
    eventhub:EventSubscription: azurerm_eventgrid_event_subscription
    eventhub:Namespace: azurerm_servicebus_namespace
    eventhub:NamespaceAuthorizationRule: azurerm_servicebus_namespace_authorization_rule
    eventhub:Queue: azurerm_servicebus_queue
    eventhub:QueueAuthorizationRule: azurerm_servicebus_queue_authorization_rule
    eventhub:Subscription: azurerm_servicebus_subscription
    eventhub:SubscriptionRule: azurerm_servicebus_subscription_rule
    eventhub:Topic: azurerm_servicebus_topic
    eventhub:TopicAuthorizationRule: azurerm_servicebus_topic_authorization_rule
    eventhub:getEventhubNamespace: azurerm_eventhub_namespace
    eventhub:getServiceBusNamespace: azurerm_servicebus_namespace
    frontdoor:Frontdoor: azurerm_frontdoor
    keyvault:Certifiate: azurerm_key_vault_certificate
    managementgroups:ManagementGroup: azurerm_management_group
    managementgroups:getManagementGroup: azurerm_management_group
    managementresource:ManangementLock: azurerm_management_lock
    network:TrafficManagerProfile: azurerm_traffic_manager_profile
    network:getTrafficManager: azurerm_traffic_manager_geographical_location
    policy:getPolicyDefintion: azurerm_policy_definition
    sentinel:AuthomationRule: azurerm_sentinel_automation_rule
  properties:
    azurerm_chaos_studio_capability: { urn: capabilityUrn }
    azurerm_storage_account_network_rules: { private_link_access: privateLinkAccessRules }
gcp:
  types:
    bigquery:AppProfile: google_bigtable_app_profile
    compute:MangedSslCertificate: google_compute_managed_ssl_certificate
    compute:SharedVPCHostProject: google_compute_shared_vpc_host_project
    containeranalysis:Occurence: google_container_analysis_occurrence
    iam:getRule: google_iam_role
    iap:WebTypeAppEngingIamBinding: google_iap_web_type_app_engine_iam_binding
    iap:WebTypeAppEngingIamMember: google_iap_web_type_app_engine_iam_member
    iap:WebTypeAppEngingIamPolicy: google_iap_web_type_app_engine_iam_policy
    monitoring:getSecretVersion: google_secret_manager_secret_version
    storage:getTransferProjectServieAccount: google_storage_transfer_project_service_account
  properties:
    '*': { terraform_labels: pulumiLabels }
    google_bigquery_dataset_access: { dataset: authorizedDataset }
    google_chronicle_retrohunt: { retrohunt: RetrohuntId }
    settings:
      add_terraform_attribution_label: addPulumiAttributionLabel
      terraform_attribution_label_addition_strategy: pulumiAttributionLabelAdditionStrategy
azure-native:
  properties:
    '*': { apiVersion: azureApiVersion, value: iPAddressOrRange, exp: expires, nbf: notBefore }
    Microsoft.Insights/webtests: { key: headerFieldName, value: headerFieldValue }
    Microsoft.Storage/storageAccounts:
      supportsHttpsTrafficOnly: enableHttpsTrafficOnly
      isNfsV3Enabled: enableNfsV3
      networkAcls: networkRuleSet
      id: virtualNetworkResourceId
  types:
    apimanagement:ClientApplicationProductLink: null
    apimanagement:WorkspaceApiRelease: null
    apimanagement:WorkspacePolicyFragment: null
    app:Certificate: Microsoft.App/managedEnvironments/certificates environmentName certificateName
    app:DaprComponent: Microsoft.App/managedEnvironments/daprComponents environmentName componentName
    app:ManagedCertificate: Microsoft.App/managedEnvironments/managedCertificates environmentName managedCertificateName
    app:ManagedEnvironmentsStorage: Microsoft.App/managedEnvironments/storages environmentName storageName
    azurestackhci:ClusterJob: null
    azurestackhci:EdgeMachineJob: null
    containerservice:ManagedClusterSnapshot: null
    dbformysql:Configuration: Microsoft.DBforMySQL/flexibleServers/configurations serverName configurationName
    dbformysql:Database: Microsoft.DBforMySQL/flexibleServers/databases serverName databaseName
    dbformysql:FirewallRule: Microsoft.DBforMySQL/flexibleServers/firewallRules serverName firewallRuleName
    dbformysql:Server: Microsoft.DBforMySQL/flexibleServers serverName
    dbforpostgresql:Configuration: Microsoft.DBforPostgreSQL/flexibleServers/configurations serverName configurationName
    dbforpostgresql:Database: Microsoft.DBforPostgreSQL/flexibleServers/databases serverName databaseName
    dbforpostgresql:FirewallRule: Microsoft.DBforPostgreSQL/flexibleServers/firewallRules serverName firewallRuleName
    dbforpostgresql:Server: Microsoft.DBforPostgreSQL/flexibleServers serverName
    deviceregistry:DiscoveredAsset: null
    dns:Zone: Microsoft.Network/dnsZones zoneName
    eventgrid:SystemTopicEventSubscription: Microsoft.EventGrid/systemTopics/eventSubscriptions systemTopicName eventSubscriptionName
    eventgrid:TopicEventSubscription: Microsoft.EventGrid/topics/eventSubscriptions topicName eventSubscriptionName
    monitor:DiagnosticSetting: Microsoft.Insights/diagnosticSettings name
    netapp:ElasticBackup: null
    netapp:ElasticBackupPolicy: null
    netapp:ElasticBackupVault: null
    netapp:ElasticSnapshot: null
    netapp:ElasticSnapshotPolicy: null
    netapp:ElasticVolume: null
    network:DefaultUserRule: null
    network:WebApplicationFirewallPolicy: Microsoft.Network/ApplicationGatewayWebApplicationFirewallPolicies policyName
    privatedns:PrivateZone: Microsoft.Network/privateDnsZones privateZoneName
    providerhub:OperationByProviderRegistration: null
    resources:ResourceGroup: Microsoft.Resources/resourceGroups
    search:Service: Microsoft.Search/searchServices searchServiceName
    storage:BlobServiceProperties: Microsoft.Storage/storageAccounts/blobServices accountName =default
    storage:FileServiceProperties: Microsoft.Storage/storageAccounts/fileServices accountName =default
    trafficmanager:Profile: Microsoft.Network/trafficmanagerprofiles profileName
    web:AppServicePlan: Microsoft.Web/serverfarms name
    web:WebApp: Microsoft.Web/sites name
    web:WebAppApplicationSettings: Microsoft.Web/sites/config name =appsettings
    web:WebAppApplicationSettingsSlot: null
    web:WebAppAzureStorageAccountsSlot: null
    web:WebAppConnectionStringsSlot: null
    web:WebAppMetadataSlot: null
aws-native:
  properties:
    '*': { Id: awsId }
