"""Build and publish the image, then tag an `action.yml` that pins it, so that users' jobs pull and never build.

The pinning commit is reachable from the tags alone: the branch keeps `image: Dockerfile`, which its own CI tests.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PLATFORMS = "linux/amd64,linux/arm64"
BUILDING = "image: Dockerfile\n"


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def version_tags() -> tuple[str, str]:
    """The release's own tag, and the moving one of its major version."""
    match = re.search(r'__version__ = "((\d+)\.\d+\.\d+)"', Path("src/kdeps_test/__init__.py").read_text())
    if not match:
        raise SystemExit("__version__ must be MAJOR.MINOR.PATCH")
    return f"v{match[1]}", f"v{match[2]}"


def publish_image(image: str, tags: tuple[str, str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        metadata = Path(scratch, "metadata.json")
        names = [f"--tag={image}:{tag}" for tag in tags]
        build = ["docker", "buildx", "build", f"--platform={PLATFORMS}", *names, f"--metadata-file={metadata}"]
        subprocess.run([*build, "--push", "."], check=True)
        digest = str(json.loads(metadata.read_text()).get("containerimage.digest"))
    if not re.fullmatch(r"sha256:[0-9a-f]{64}", digest):
        raise SystemExit(f"the build gave no digest, but {digest}")
    return digest


def release(image: str, remote: str) -> None:
    exact, major = tags = version_tags()
    action = Path("action.yml")
    if git("status", "--porcelain") or BUILDING not in action.read_text():
        raise SystemExit("release from a clean checkout of the branch")
    if git("ls-remote", "--tags", remote, exact):
        raise SystemExit(f"{exact} is already released: raise __version__")
    digest = publish_image(image, tags)
    git("switch", "--detach")
    action.write_text(action.read_text().replace(BUILDING, f"image: docker://{image}@{digest}\n"))
    git("commit", "--message", f"Release {exact}", "action.yml")
    git("push", "--atomic", remote, f"HEAD:refs/tags/{exact}", f"+HEAD:refs/tags/{major}")
    print(f"released {exact} as {image}@{digest}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=str.lower, help="the image's name, with its registry and without a tag")
    parser.add_argument("--remote", default="origin")
    options = parser.parse_args()
    try:
        release(options.image, options.remote)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(error.cmd[:3])} failed")
