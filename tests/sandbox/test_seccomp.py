"""The assembled filters, run by a small interpreter, so that both machines are tested on either."""

import errno
import struct

import pytest

from falsework.sandbox.linux import policy, seccomp, syscalls


def verdict(program, arch, number, *arguments):
    data = struct.pack("IIQ6Q", number, arch, 0, *arguments, *[0] * (6 - len(arguments)))
    at = held = 0
    while True:
        code, if_true, if_false, value = struct.unpack_from("HBBI", program, at * 8)
        if code == 0x06:
            return program[at * 8 : at * 8 + 8]
        if code == 0x20:
            held = struct.unpack_from("I", data, value)[0]
        elif code == 0x54:
            held &= value
        else:
            at += if_true if {0x15: held == value, 0x25: held > value}[code] else if_false
        at += 1


@pytest.mark.parametrize("machine", syscalls.MACHINES)
@pytest.mark.parametrize("abi", [1, 3, 6])
@pytest.mark.parametrize("loose", [False, True])
def test_every_call_meets_its_own_rule(machine, abi, loose):
    rules = policy.rules(abi, children=loose, chmod=loose, network=loose)
    program, arch = seccomp.assemble(rules, machine), syscalls.MACHINES[machine][1]
    names = {number: name for name, number in syscalls.numbers(machine).items()}
    assert len(names) == len(syscalls.numbers(machine))
    for number in range(syscalls.LAST_KNOWN + 1):
        rule = rules.get(names.get(number), seccomp.ALLOW)
        assert verdict(program, arch, number, 1, 2) == verdict(rule, arch, number, 1, 2)


@pytest.mark.parametrize("machine", syscalls.MACHINES)
def test_newer_calls_and_other_abis_do_not_exist(machine):
    program, arch = seccomp.assemble({}, machine), syscalls.MACHINES[machine][1]
    for call in ((arch, syscalls.LAST_KNOWN + 1), (arch, 0x40000001), (0x40000003, 1)):
        assert verdict(program, *call) == seccomp.fail(errno.ENOSYS)


def test_every_rule_names_a_call_in_the_table():
    assert set(policy.rules(1, True, True, True)) <= set(syscalls.numbers("x86_64"))
