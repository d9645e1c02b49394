"""The wiring of a run's recording, replay, test or retry. A live game imports only `start` and `live`."""
