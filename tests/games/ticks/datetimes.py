import dataclasses
import pickle
import time
import traceback
from datetime import UTC, datetime, timedelta


@dataclasses.dataclass
class Shot:
    fired: datetime = dataclasses.field(default_factory=datetime.now)


class Stamp(datetime):
    pass


def age():
    now = datetime.now()
    return now - born


born, shot, saved = datetime.now(), Shot(), datetime.now()
due = datetime.now(UTC) + timedelta(seconds=0.9)
late = Shot()  # @stop
print(age() < timedelta(seconds=0.9), datetime.now(tz=UTC) < due)
print(timedelta() <= late.fired - shot.fired < timedelta(seconds=0.9))
print(abs(datetime.now().timestamp() - time.clock_gettime(time.CLOCK_REALTIME)) < 0.9)
print(datetime.now() - saved > timedelta(seconds=0.9), bool(saved.isoformat()))  # @doubt
print(type(pickle.loads(pickle.dumps(Stamp.now))()) is Stamp)
try:
    datetime.now("no zone")
except TypeError as error:
    print(len(traceback.extract_tb(error.__traceback__)) == 1)
