# Dumps the database every night.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-backup
  namespace: data
  uid: 2a96fb1a-14a0-49e7-bf1b-103cdf1582b0
  creationTimestamp: "2026-09-14T08:12:00Z"
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: dump
              image: postgres:17.6
              resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 512Mi}}
              command: [pg_dumpall, "--host=postgres"]
status:
  lastScheduleTime: "2026-12-24T02:00:00Z"
  lastSuccessfulTime: "2026-12-24T02:04:12Z"
