description: A public website on Azure, on HTTPS. A storage account serves the files of a folder.

providers:
  azurerm: { source: terraform:hashicorp/azurerm, version: "~> 4.74" }

inputs:
  folder:
    type: string
    min: 1
    description: The folder with index.html and the other files. Hidden files are not published, except in .well-known.
  singlePage:
    type: boolean
    default: false
    description: Shows index.html where there is no file, for an app that does its own routing. The status is still 404.
  cacheSeconds: { type: integer, default: 300, min: 0, description: For how many seconds browsers may keep a file. }
  location: { type: string, optional: true, description: "The Azure region. The default is the provider's location." }
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

resources:
  # A group is never deleted while anything is in it. Its tags include the provider's default tags.
  group:
    type: azure:resources:ResourceGroup
    properties: { location: '${inputs.location ?? null}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  # It holds only copies of the folder's files.
  account:
    type: azurerm_storage_account
    properties:
      resource_group_name: ${group.name}
      location: ${group.location}
      account_tier: Standard
      account_replication_type: LRS
      https_traffic_only_enabled: true
      min_tls_version: TLS1_2
      # The website is served whatever this says. It keeps any other container private.
      allow_nested_items_to_be_public: false
      tags: ${group.tags}
    options: { holdsData: false }

  # Turning the website on makes the container $web.
  website:
    type: azurerm_storage_account_static_website
    properties:
      storage_account_id: ${account.id}
      index_document: index.html
      error_404_document: "${inputs.singlePage ? 'index.html' : '404.html'}"
    options: { holdsData: false }

  content:
    type: std:AzureContainerFiles
    properties:
      account: ${account.name}
      container: $web
      folder: ${inputs.folder}
      mustHave: [index.html]
      cacheSeconds: ${inputs.cacheSeconds}
    options: { dependsOn: [website] }

outputs:
  url: ${account.primary_web_endpoint}
  account: ${account.name}
  resourceGroup: ${group.name}
