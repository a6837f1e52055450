config:
  sku: Standard_GZRS
