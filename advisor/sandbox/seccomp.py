"""A filter of system calls that closes what namespaces and resource limits leave open."""

import errno
import struct

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's number on those architectures, in that order.
CLONE = (56, 220)
DENIED = {
    # Memory that belongs to no process, and so escapes the watch.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # New namespaces, where the code could mount a disk of any size. Libc falls back on clone.
    "unshare": (272, 97),
    "clone3": (435, 435),
    # What no namespace divides: the user's keyring, and sockets to a hypervisor.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    # Control over the sandbox's first process, whose death must end all the others.
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
}
CLONE_NEWUSER = 0x1000_0000
X32_CALLS = 0x4000_0000

# Classic BPF over the kernel's `struct seccomp_data`.
LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW = (RETURN, 0, 0, 0x7FFF_0000)
REFUSE = (RETURN, 0, 0, 0x0005_0000 | errno.ENOSYS)


def compile_filter(machine: str) -> bytes:
    """An instruction is an operation, how many to skip if true and if false, and an operand."""
    column = list(ARCHITECTURES).index(machine)
    program = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, ARCHITECTURES[machine]), REFUSE]
    program += [(LOAD, 0, 0, NUMBER), (IF_ANY_BIT, 0, 1, X32_CALLS), REFUSE]
    for numbers in DENIED.values():
        program += [(IF_EQUAL, 0, 1, numbers[column]), REFUSE]
    program += [(IF_EQUAL, 0, 3, CLONE[column]), (LOAD, 0, 0, FIRST_ARGUMENT)]
    program += [(IF_ANY_BIT, 0, 1, CLONE_NEWUSER), REFUSE, ALLOW]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
