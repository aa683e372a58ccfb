"""What runs in the sandbox, under the project's own interpreter (Python 3.8 or later).

These modules are copied there under another top-level name, so their imports are relative.
"""
