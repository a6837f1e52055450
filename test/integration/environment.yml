# The real programs that the integration tests run against. test/support/conda.ts installs them under .cache/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - moto=5.1.22
  - flask
  - flask-cors
  - google-api-python-client
  - postgresql
  - actionlint
  - tmux
  - opentofu
  - terraform-provider-aws
  - terraform-provider-google
  - terraform-provider-azurerm
  - terraform-provider-kubernetes
  - terraform-provider-random
  - terraform-provider-local
  - terraform-provider-tls
  - kubernetes-server
  - etcd
  - nvim
  - bubblewrap
  - pulumi-core
  - pulumi-sdk-python
  - pip
  - pip:
      - schemathesis
