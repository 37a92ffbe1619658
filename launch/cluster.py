"""The Ray that a command uses."""

import os
import secrets
from collections.abc import Iterable, Sequence
from typing import Any

from ..trainers.task import Task


class Cluster:
    def __init__(self) -> None:
        self._owned = False

    def start(self, modules: Sequence[str] = ()) -> None:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
        import ray
        from ray._private.node import Node

        if not ray.is_initialized():
            # The API server is what probes cloud metadata addresses.
            Node.start_api_server = lambda *_, **__: None
            ray.init(
                "local",
                include_dashboard=False,
                object_store_memory=256 << 20,
                logging_level="ERROR",
            )
            self._owned = True

    def require(self, tasks: Sequence[Task]) -> None:
        self.start()

    def has_room(self, submitted: int) -> bool:
        return True

    def submit(self, task: Task, *arguments: Any) -> Any:
        import ray

        from .worker import run_task

        return ray.remote(run_task).options(num_cpus=task.cpus, max_retries=0).remote(*arguments)

    def cancel(self, streams: Iterable[Any]) -> None:
        pass

    def close(self) -> None:
        if self._owned:
            import ray

            ray.shutdown()
