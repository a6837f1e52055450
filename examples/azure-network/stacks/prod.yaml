config:
  location: westeurope
