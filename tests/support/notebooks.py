import json


def notebook_json(sources, **style):
    """Return a notebook with a code cell for each source, or Markdown for one after `md:`."""
    cells = []
    for source in sources:
        cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
        if source.startswith("md:"):
            cell = {"cell_type": "markdown", "metadata": {}}
        cells.append(cell | {"source": source.removeprefix("md:").splitlines(keepends=True)})
    metadata = {"kernelspec": {"language": "python", "name": "python3", "display_name": "3"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, **style)
