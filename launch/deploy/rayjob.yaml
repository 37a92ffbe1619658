# Trains on a cluster that exists only for this job (KubeRay 1.6 or later). Set the image and the
# bucket, and then:
#     kubectl create secret generic dcda-store \
#         --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#     kubectl apply -f launch/deploy/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: dcda-train
spec:
  # A retry gets a new cluster, finds the run in the bucket, and carries it on.
  entrypoint: >-
    bash -c 'RUN=s3://my-bucket/runs/first;
    if dcda status $RUN; then dcda resume $RUN; else dcda train --out $RUN; fi'
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0" # The driver runs here, and the agents on the workers.
      template:
        spec:
          containers:
            - name: head
              image: &image registry.example.com/dcda:0.1.0
              envFrom:
                - secretRef:
                    name: dcda-store # Only the driver touches the store.
              resources:
                requests: { cpu: "2", memory: 4Gi }
                limits: { cpu: "2", memory: 4Gi }
    workerGroupSpecs:
      - groupName: agents
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                resources:
                  requests: { cpu: "4", memory: 6Gi }
                  limits: { cpu: "4", memory: 6Gi }
