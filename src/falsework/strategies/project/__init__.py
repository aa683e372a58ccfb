"""Repair in a project, led by a capable model that reads, probes and edits in turns."""
