"""Looks at and damages workdirs."""

import json

LINEAR = "--config.model.name=linear"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".hintjax.lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def zero_half(file):
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


def change_json(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))
