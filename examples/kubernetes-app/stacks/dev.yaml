# A real stack: Terraform providers have no sandbox.
