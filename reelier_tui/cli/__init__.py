"""The command line. `commands/` has a module for each command, and the modules beside it hold what they share."""

import atexit
import gc

# A command's objects are mostly modules, which live until it ends. Looking for garbage among them as they load,
# and again at exit, took a fifth of its time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
