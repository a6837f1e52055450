# A custom resource and its definition. The order in the files does not matter.
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  schedule: 0 3 * * *
  target: /backups/${DATE}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Backup, plural: backups }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                schedule: { type: string }
                target: { type: string }
