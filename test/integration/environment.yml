# The real programs that the integration tests run against. test/support/conda.ts installs them under .cache/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - moto=5.1.22
  - flask
  - flask-cors
  - google-api-python-client
