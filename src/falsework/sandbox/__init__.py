"""The only place where foreign code runs. docs/sandbox.md says what it does and does not hold."""

from falsework.sandbox.channel import CHANNEL_FD, PEER_FD, Channel
from falsework.sandbox.job import Job
from falsework.sandbox.sandbox import Sandbox
from falsework.sandbox.terms import (
    COMPILER,
    FUNCTION,
    MB,
    PROJECT,
    Exit,
    Layer,
    Limit,
    Limits,
    Profile,
    Worker,
)
from falsework.sandbox.warm_job import WarmJob

__all__ = [
    "CHANNEL_FD",
    "COMPILER",
    "FUNCTION",
    "MB",
    "PEER_FD",
    "PROJECT",
    "Channel",
    "Exit",
    "Job",
    "Layer",
    "Limit",
    "Limits",
    "Profile",
    "Sandbox",
    "WarmJob",
    "Worker",
]
