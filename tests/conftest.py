import signal

from hypothesis import settings

# Started in the background, pytest would hand "ignore Ctrl-C" on to the commands that it tests.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
