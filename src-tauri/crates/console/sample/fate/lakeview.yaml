# Lakeview's party in a federation of three hospitals that train one readmission model.
name: lakeview
namespace: fate-lakeview
chartName: fate
chartVersion: v1.11.2
partyId: 9003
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
  nodePort: 31291
  partyList:
    - partyId: 9001
      partyIp: fate.northfield.example
      partyPort: 31091
    - partyId: 9002
      partyIp: fate.riverside.example
      partyPort: 31191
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
  password: sample-lakeview-database
  storageClass: zonal-ssd
  size: 20Gi
fateboard:
  username: admin
  password: sample-lakeview-board
client:
  notebookPassword: sample-lakeview-notebook
  notebook_hashed_password: sha256:5f1c9a70d3b2:9b3ea8a6fd60b7cdd9f765731833824670e71f06a81d8ba90b5281ef591b1753
  storageClass: zonal-ssd
ingress:
  fateboard:
    hosts:
      - name: board.lakeview.example
  client:
    hosts:
      - name: notebook.lakeview.example
