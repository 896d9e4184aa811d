"""Stands in for gh, npm, pipx and cargo in test_release.py: stand_in.py PROGRAM ARGUMENT...

GitHub and the registries are the file $WORLD. As they do, it allows many drafts of a tag and one upload of a version.
A call fails if it contains the text $FAILING.
"""

import json
import os
import sys
from pathlib import Path

call, file = sys.argv[1:], Path(os.environ["WORLD"])
world = json.loads(file.read_text())
releases, uploads = world["releases"], world["uploads"]


def option(name):
    return call[call.index(name) + 1]


def upload(package, source):
    if package in uploads:
        sys.exit(f"{package} already exists")
    uploads[package] = source.read_text()


if os.environ["FAILING"] and os.environ["FAILING"] in " ".join(call):
    sys.exit("the service is down")
match call:
    case ["gh", "release", "list", *_]:
        print(json.dumps(releases))
    case ["gh", "release", "view", *_]:
        print(json.dumps(releases[0]))
    case ["gh", "release", "delete", *_]:
        del releases[0]
    case ["gh", "release", "create", tag, *_]:
        files = {Path(name).name: Path(name).read_text() for name in call[call.index("--notes") + 2 :]}
        described = {"name": option("--title"), "targetCommitish": option("--target"), "files": files}
        releases.append({"tagName": tag, "isDraft": "--draft" in call, **described})
    case ["gh", "release", "edit", *_]:
        releases[0] |= {"name": option("--title"), "isDraft": "--draft=false" not in call}
    case ["gh", "release", "download", *_]:
        Path(option("--dir")).mkdir()
        for name, text in releases[0]["files"].items():
            Path(option("--dir"), name).write_text(text)
    case ["npm", "view", package, _] | ["cargo", "info", _, _, package]:
        name, version = package.split("@")
        if f"{call[0]} {name}" not in uploads:
            sys.exit("not found")
        print(version)
    case ["npm", "publish", tarball]:
        upload("npm rankle", Path(tarball))
    case ["pipx", "run", "twine", "upload", *names]:
        for path in [Path(name) for name in names if not name.startswith("--")]:
            if "--skip-existing" not in call or f"pip {path.suffix}" not in uploads:
                upload(f"pip {path.suffix}", path)
    case ["cargo", "publish", *_]:
        upload(f"cargo {option('--package')}", Path("build.txt"))
    case _:
        sys.exit(f"no stand-in for {call}")
file.write_text(json.dumps(world))
