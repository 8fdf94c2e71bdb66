"""Fetches source packages from the Debian mirror that this machine's apt uses."""

import re
import subprocess
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def output_of(*command: str, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def installed_versions() -> dict[str, str]:
    """The versions on this machine, by the names of both binary and source packages."""
    row = "${Package} ${source:Version}\n${source:Package} ${source:Version}\n"
    return dict(line.split(" ") for line in output_of("dpkg-query", "-W", "-f", row).splitlines())


def upstream_version(version: str) -> str:
    return re.split(r"[-+~]|\.dfsg", version.split(":")[-1])[0]


class Sources:
    """Keeps a private list of source packages, so that the machine's own apt is left as it is."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.options = [f"-o{option}" for option in (
            f"Dir::Etc::SourceList={folder}/sources.list", "Dir::Etc::SourceParts=-",
            f"Dir::State::Lists={folder}/lists", "Dir::Cache::pkgcache=",
            f"Dir::Cache::srcpkgcache={folder}/cache.bin")]

    def update(self) -> None:
        mirrors = output_of("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                            "Label: Debian", "Component: main").splitlines()
        if not mirrors:
            raise RuntimeError("apt knows no Debian mirror; run apt-get update on Debian")
        (self.folder / "lists/partial").mkdir(parents=True)
        (self.folder / "sources.list").write_text("".join(
            f"deb-src [signed-by={KEYRING}] {mirror} main\n" for mirror in sorted(set(mirrors))))
        output_of("apt-get", *self.options, "update")

    def unpack(self, package: str, has_patches: bool, root: Path) -> str:
        """Returns the upstream version. apt checks the files against the signed list."""
        if not self.folder.exists():
            self.update()
        downloads = self.folder / package
        downloads.mkdir(exist_ok=True)
        output_of("apt-get", *self.options, "source", "--only-source",
                  "--download-only" if has_patches else "--tar-only", package, folder=downloads)
        archive = min(downloads.glob("*.orig.tar.*"))
        if has_patches:
            description = next(downloads.glob("*.dsc"))
            output_of("dpkg-source", "--no-check", "--no-copy", "-x", str(description), str(root))
        else:
            root.mkdir()
            output_of("tar", "xf", str(archive), "-C", str(root), "--strip-components=1")
        return upstream_version(archive.name.split("_")[1].split(".orig")[0])
