"""Run submitted notebooks, and check their answers.

A notebook runs in a sandboxed kernel (`sandbox`, `kernel`, `agent`). The checks run outside it
(`evaluation`), and call the student's functions through a pipe (`rpc`, `serialization`).
"""
