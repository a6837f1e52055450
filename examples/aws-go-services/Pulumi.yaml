name: services
runtime: go
