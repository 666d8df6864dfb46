# Riverside's party in a federation of three hospitals that train one readmission model.
name: riverside
namespace: fate-riverside
chartName: fate
chartVersion: v1.11.2
partyId: 9002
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
  nodePort: 31191
  partyList:
    - partyId: 9001
      partyIp: fate.northfield.example
      partyPort: 31091
    - partyId: 9003
      partyIp: fate.lakeview.example
      partyPort: 9370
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
  password: sample-riverside-database
  storageClass: zonal-ssd
  size: 20Gi
fateboard:
  username: admin
  password: sample-riverside-board
client:
  notebookPassword: sample-riverside-notebook
  notebook_hashed_password: sha256:2ad6f3815e9c:18d9fb5db0891df458655546d9bfd0eda85cbb650372d53bfe26053a8012262f
  storageClass: zonal-ssd
ingress:
  fateboard:
    hosts:
      - name: board.riverside.example
  client:
    hosts:
      - name: notebook.riverside.example
