# One namespace for each team.
apiVersion: v1
kind: Namespace
metadata:
  name: default
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {kubernetes.io/metadata.name: default}
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {kubernetes.io/metadata.name: shop}
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {kubernetes.io/metadata.name: data}
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: ml
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {kubernetes.io/metadata.name: ml}
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {kubernetes.io/metadata.name: monitoring}
status:
  phase: Active
