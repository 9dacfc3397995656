"""Runs the command under wine, whose console passes no keys, and ends it as Windows would.

A number on standard input is raised as that console event. After the closing of the window (2), Windows ends the
process as soon as the handlers return.
"""

import ctypes
import os
import sys
import threading

from firmware_bridge.cli import main


def end_when_told():
    event = int(os.read(told, 16))
    ctypes.windll.kernelbase.CtrlRoutine(ctypes.c_void_p(event))
    if event == 2:
        os._exit(0)


# On Windows a pending read of standard input would block whoever else looks at it.
told = os.dup(sys.stdin.fileno())
os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
threading.Thread(target=end_when_told, daemon=True).start()
main()
