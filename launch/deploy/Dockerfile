# An image for every node of a cluster. From the repository's root:
#     docker build -f launch/deploy/Dockerfile -t dcda .
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update \
    && apt-get install -y --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home ray

# The CPU build of PyTorch is several GB smaller, and the agents need no GPU.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY . /src
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" -c /src/constraints.txt torch \
    && pip install --no-cache-dir -c /src/constraints.txt /src

USER ray
WORKDIR /home/ray
ENV RAY_USAGE_STATS_ENABLED=0
# Where this file exists, Ray's head probes no cloud metadata address.
RUN echo '{}' > ray_bootstrap_config.yaml

CMD ["dcda", "--help"]
