"""How long a task has left, once its pace says so."""

from dataclasses import dataclass

_MIN_SECONDS, _MIN_STEPS, _MIN_SHARE = 10, 3, 0.05


@dataclass
class Estimate:
    """The first step counts for nothing: it also waited for a connection, or for models to load."""

    _done: int | None = None
    _since: tuple[float, int] | None = None
    _steps: int = 0
    seconds_left: float | None = None

    def update(self, now: float, done: int, total: int) -> None:
        before, self._done = self._done, done
        if before is None or done <= before:
            return
        if self._since is None:
            self._since = now, done
            return
        self._steps += 1
        seconds, gained = now - self._since[0], done - self._since[1]
        if seconds >= _MIN_SECONDS and self._steps >= _MIN_STEPS and gained >= _MIN_SHARE * (total - self._since[1]):
            self.seconds_left = seconds / gained * (total - done)
