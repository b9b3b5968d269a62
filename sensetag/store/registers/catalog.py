"""Every kind of register, in the order in which the tables are updated from the log."""

from sensetag.store.registers import stored_registers
from sensetag.store.registers.gold_registers import GOLD_REGISTERS
from sensetag.store.registers.register import Register
from sensetag.store.registers.sample_registers import SAMPLE_REGISTERS
from sensetag.store.registers.sense_registers import SENSE, SENSE_ORDER
from sensetag.store.registers.setting_registers import SETTING_REGISTERS
from sensetag.store.registers.team_registers import ANNOTATOR_NAME, ASSIGNMENT_REGISTERS

_REGISTERS: list[Register] = [
    ANNOTATOR_NAME,
    *SETTING_REGISTERS,
    *SAMPLE_REGISTERS,
    SENSE,
    SENSE_ORDER,
    *ASSIGNMENT_REGISTERS,
    *GOLD_REGISTERS,
    stored_registers.SPLIT,
    stored_registers.BLIND_CHECK,
    stored_registers.LINE_LOCATIONS,
    stored_registers.EXPORT,
]
REGISTER_BY_KIND = {register.kind: register for register in _REGISTERS}
