"""Drives the real viewer with xdotool, on an X server of its own, for tests and benchmarks."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

State = dict[str, Any]
PATIENCE_SECONDS = 120


@contextmanager
def own_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp",
               "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Viewer:
    """With no window manager, the window is at the top left and has the keys while pointed at."""

    def __init__(self, meshkiln: str, display: str, folder: Path, arguments: list[str]) -> None:
        self.environment = {**os.environ, "DISPLAY": display,
                            "XDG_STATE_HOME": str(folder / "state")}
        self.log = folder / "viewer.log"
        self.state: State = {}
        self.frame_count = 0
        self.news = threading.Condition()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [meshkiln, "view", "--print-state", *arguments],
                cwd=folder, env=self.environment, stdout=subprocess.PIPE, stderr=log)
        self.reader = threading.Thread(target=self.read_states, daemon=True)
        self.reader.start()

    def read_states(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                with self.news:
                    self.state = json.loads(line)
                    self.frame_count += 1
                    self.news.notify_all()

    def wait_until(self, holds: Callable[[State], object]) -> State:
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self.news:
            while not (self.state and holds(self.state)):
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise AssertionError(f"the viewer stayed at {self.state}\n{self.messages()}")
                self.news.wait(0.2)
            return self.state

    def wait_frames(self, count: int = 2) -> State:
        goal = self.frame_count + count
        return self.wait_until(lambda _: self.frame_count >= goal)

    def send(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def messages(self) -> str:
        return self.log.read_text(errors="replace")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.reader.join()
