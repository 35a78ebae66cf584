"""The reasons why a kernel becomes unusable."""


class KernelError(BaseException):
    """The kernel is unusable. A check cannot catch this, since it is not an `Exception`."""


class DisconnectedError(KernelError):
    """The other end of the channel has closed."""


class InfrastructureError(KernelError):
    """The kernel was stopped for a reason that may be external to the student's code."""


class KernelCrashError(KernelError):
    """The kernel exited, or was ended by a signal that faulty code causes."""
