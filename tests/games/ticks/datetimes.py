import dataclasses
import pickle
import time
import traceback
from datetime import UTC, datetime, timedelta

DATE = time.CLOCK_REALTIME


@dataclasses.dataclass
class Shot:
    fired: datetime = dataclasses.field(default_factory=datetime.now)


class Stamp(datetime):
    pass


def age():
    now = datetime.now()
    return now - born


def outside_the_stop():
    """At most. The stop lasts a second."""
    return timedelta(seconds=time.clock_gettime(time.CLOCK_MONOTONIC) - began - 1)  # @true


began = time.clock_gettime(time.CLOCK_MONOTONIC)
born, shot, saved = datetime.now(), Shot(), datetime.now()
zoned = datetime.now(UTC) + timedelta()
late = Shot()  # @stop
print(age() < outside_the_stop(), datetime.now(tz=UTC) < zoned + outside_the_stop())
print(timedelta() <= late.fired - shot.fired < outside_the_stop())
print(time.clock_gettime(DATE) - 0.001 < datetime.now().timestamp() < time.clock_gettime(DATE) + 0.001)
print(datetime.now() - saved > timedelta(seconds=0.9), bool(saved.isoformat()))  # @doubt
print(type(pickle.loads(pickle.dumps(Stamp.now))()) is Stamp)
try:
    datetime.now("no zone")
except TypeError as error:
    print(len(traceback.extract_tb(error.__traceback__)) == 1)
