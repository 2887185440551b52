"""Build and publish the image, then tag an `action.yml` that pins it, so that users' jobs pull and never build.

The tagged commit also pins the digest of the image's base. It goes on the branch, since `pre-commit autoupdate` sees
only tags that the branch reaches. A second commit undoes the pins there, so that CI goes on testing the Dockerfile.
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


def require_digest(digest: object, source: str) -> str:
    """Return the digest, or stop if it is none."""
    if not re.fullmatch(r"sha256:[0-9a-f]{64}", str(digest)):
        raise SystemExit(f"{source} gave no digest, but {digest}")
    return str(digest)


def pin_base(dockerfile: str) -> str:
    """Return the Dockerfile with each base followed by the digest that its tag has now."""
    for base in set(re.findall(r"^FROM (\S+)", dockerfile, re.MULTILINE)):
        inspect = ["docker", "buildx", "imagetools", "inspect", base, "--format={{json .Manifest}}"]
        manifest = json.loads(subprocess.run(inspect, check=True, stdout=subprocess.PIPE).stdout)
        digest = require_digest(manifest.get("digest"), base)
        dockerfile = dockerfile.replace(f"FROM {base}", f"FROM {base}@{digest}")
    return dockerfile


def publish_image(image: str, tags: tuple[str, str], dockerfile: str) -> str:
    """Build the image from this Dockerfile's text, push it, and return its digest."""
    with tempfile.TemporaryDirectory() as scratch:
        metadata = Path(scratch, "metadata.json")
        names = [f"--tag={image}:{tag}" for tag in tags]
        build = ["docker", "buildx", "build", f"--platform={PLATFORMS}", *names, f"--metadata-file={metadata}"]
        subprocess.run([*build, "--file=-", "--push", "."], input=dockerfile, text=True, check=True)
        return require_digest(json.loads(metadata.read_text()).get("containerimage.digest"), "the build")


def release(image: str, remote: str) -> None:
    exact, major = tags = version_tags()
    action = Path("action.yml")
    branch = git("branch", "--show-current")
    if not branch or git("status", "--porcelain") or BUILDING not in action.read_text():
        raise SystemExit("release from a clean checkout of the branch")
    if git("ls-remote", "--tags", remote, exact):
        raise SystemExit(f"{exact} is already released: raise __version__")
    dockerfile = pin_base(Path("Dockerfile").read_text())
    digest = publish_image(image, tags, dockerfile)
    Path("Dockerfile").write_text(dockerfile)
    action.write_text(action.read_text().replace(BUILDING, f"image: docker://{image}@{digest}\n"))
    git("commit", "--message", f"Release {exact}", "action.yml", "Dockerfile")
    released = git("rev-parse", "HEAD")
    git("revert", "--no-commit", released)
    git("commit", "--message", f"Build from the Dockerfile again after {exact}")
    git("push", "--atomic", remote, branch, f"{released}:refs/tags/{exact}", f"+{released}:refs/tags/{major}")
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
