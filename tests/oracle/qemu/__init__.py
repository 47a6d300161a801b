"""The parts of run_qemu.py."""
