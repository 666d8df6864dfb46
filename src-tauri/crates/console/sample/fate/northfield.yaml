# Northfield's party in a federation of three hospitals that train one readmission model.
name: northfield
namespace: fate-northfield
chartName: fate
chartVersion: v1.11.2
partyId: 9001
computing: Eggroll
federation: Eggroll
storage: Eggroll
algorithm: Basic
device: CPU
modules:
  - python
  - mysql
  - clustermanager
  - nodemanager
  - rollsite
  - fateboard
  - client
persistence: true
rollsite:
  type: NodePort
  nodePort: 31091
  partyList:
    - partyId: 9002
      partyIp: fate.riverside.example
      partyPort: 31191
    - partyId: 9003
      partyIp: fate.lakeview.example
      partyPort: 31291
python:
  storageClass: zonal-ssd
  size: 20Gi
nodemanager:
  storageClass: zonal-ssd
  size: 50Gi
  resources:
    requests:
      cpu: 1
      memory: 2Gi
mysql:
  password: sample-northfield-database
  storageClass: zonal-ssd
  size: 20Gi
fateboard:
  username: admin
  password: sample-northfield-board
client:
  notebookPassword: sample-northfield-notebook
  notebook_hashed_password: sha256:c84e07b19a65:8febb4af6fb0c2fc48b7b0e11a3c9eaa17ffe92809091eb122271066afd31ce7
  storageClass: zonal-ssd
ingress:
  fateboard:
    hosts:
      - name: board.northfield.example
  client:
    hosts:
      - name: notebook.northfield.example
