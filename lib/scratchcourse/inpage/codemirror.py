"""Install CodeMirror 6 in a built site. Each of its packages is one ES module: none is bundled."""

import json
import re
import shutil
from pathlib import Path

from scratchcourse.inpage.downloads import download_npm_packages, read_npm_file

#: The SHA-256 of each package that `editor.mjs` imports, directly or not.
PACKAGES = {
    "@codemirror/autocomplete@6.20.4": (
        "40b9657b137284426bcd829cdee7dc78a748337de997a12b10b5c725f67aa0d0"
    ),
    "@codemirror/commands@6.11.2": (
        "0855ce82cd6ee087588705c11bded0d63ee205d23c9cd85167d4c3d1c953cc49"
    ),
    "@codemirror/lang-python@6.2.1": (
        "022a075ece066c3015dce4fbddd4d8b6f597679e756d50e697ec16cd3e5b59ca"
    ),
    "@codemirror/language@6.13.2": (
        "80b6e5edf8329a369483d4f9b1293144b89077599edafd59d30e7606e965636a"
    ),
    "@codemirror/state@6.7.6": ("91d75acc955ceeaf86af9396c11cda7694fe6222aac8427fa033d89eff5ac839"),
    "@codemirror/streamparser@6.0.0": (
        "b4888c5ab40350e7a1747d765948a8fa45cfd127c479dd4cdef8097046efe14a"
    ),
    "@codemirror/view@6.45.0": ("a390d0f5ddba24a499f21606cd2cc8e6d38c9cbac2c5a1b9448cbdbb2c5d72bb"),
    "@lezer/common@1.5.7": ("86538f2eddc95599553ee04b6d61eb757a144d35f97a981c945e71ba02befe2f"),
    "@lezer/highlight@1.2.5": ("e349eec1ff4382439c1e6286ae937e0203a8349c5192e2e133863391775ac7ff"),
    "@lezer/lr@1.4.15": ("c59eeaa3f4a039e8f4c9eb5eb344fdedad0e8875c9c7e86a4011c227b49f0eb3"),
    "@lezer/python@1.1.22": ("9af430f8b7eccdb2ecaa7732004dacce8caed2d7a9b7f6e143830f3739237e7d"),
    "@marijn/find-cluster-break@1.0.4": (
        "5d12b770b64d46632c84fcd18e1d4c09f195ed0f5dbc71f94a41f0af333eaeae"
    ),
    "crelt@1.0.7": ("3542299c0278fdc26aceb2b13d31bffbcb89d7367706bbc457130e3fd103c03e"),
    "style-mod@4.1.5": ("c4a44844213a141da55c51a2f81d701acdb9944465328b4a2a6b9626c6d9fc39"),
    "w3c-keyname@2.2.8": ("05d21484026d1f2dd842c843181e391e66d60f1d5dff292d562c3f40302dab36"),
}
_NOTICE_HEADER = (
    "CodeMirror and its dependencies, from these npm packages. Only their import paths are "
    f"changed.\n{' '.join(PACKAGES)}\n"
)
_IMPORT_PATH = re.compile(r"^((?:import|export) .* from )['\"](.+)['\"]", re.MULTILINE)


def install_codemirror(directory: Path) -> None:
    """Write the modules and their licences into `directory`, unless it has these versions."""
    notice = directory / "NOTICE.txt"
    if notice.is_file() and notice.read_text(encoding="utf-8").startswith(_NOTICE_HEADER):
        return
    tarballs = download_npm_packages(PACKAGES)
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    licences = []
    for spec, tarball in tarballs.items():
        manifest = json.loads(read_npm_file(tarball, "package.json"))
        module = read_npm_file(tarball, manifest["exports"]["import"].removeprefix("./")).decode()
        # A browser resolves only URLs, and the modules import each other by package name.
        module = _IMPORT_PATH.sub(lambda m: f'{m[1]}"./{_get_file_name(m[2])}"', module)
        (directory / _get_file_name(manifest["name"])).write_text(module, encoding="utf-8")
        licences.append(f"\n{spec}\n\n{read_npm_file(tarball, 'LICENSE').decode()}")
    # Written last: it marks the installation as complete, and records its versions.
    notice.write_text(_NOTICE_HEADER + "".join(licences), encoding="utf-8")


def _get_file_name(package: str) -> str:
    return package.removeprefix("@").replace("/", "-") + ".mjs"
