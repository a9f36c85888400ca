import json
import re
import sysconfig
from importlib.metadata import metadata
from pathlib import Path

import pytest

from build_scripts import dev
from build_scripts.installers.licences import rust_components, write_licences
from tests.build_scripts.test_dev import pins

SITE_PACKAGES = Path(sysconfig.get_path("purelib"))


def test_the_bundle_has_the_texts_that_the_wheels_lack(tmp_path):
    write_licences(tmp_path, SITE_PACKAGES)
    text = (tmp_path / "THIRD-PARTY-LICENCES.txt").read_text("utf-8")
    for name in ("chardet", "clevercsv", "lark", "regex", "calamine", "quick-xml", "encoding_rs", "zlib-rs"):
        assert re.search(rf"(?im)^{name} \d", text), name
    for words in ("GNU libiconv", "Version 2.1, February 1999", "Mozilla Public License Version 2.0"):
        assert words in text


@pytest.mark.parametrize("terms", ["GPL-3.0-only", "(MIT OR Apache-2.0) AND EUPL-1.2"])
def test_a_rust_component_under_another_licence_stops_the_build(terms, tmp_path):
    part = {"name": "newcomer", "version": "1.0", "licenses": [{"expression": terms}]}
    (listing := tmp_path / "reader.cyclonedx.json").write_text(json.dumps({"components": [part]}))
    with pytest.raises(SystemExit, match="newcomer is under"):
        list(rust_components(listing))


def test_no_package_that_ships_is_under_the_gpl_alone():
    for name in pins(dev.SHIPPED):
        about = metadata(name)
        stated = about.get("License-Expression") or about.get("License", "").partition("\n")[0]
        terms = " ".join([stated, *(line for line in about.get_all("Classifier", []) if "License" in line)])
        assert terms.strip(), name
        assert not re.search(r"\bA?GPL", terms) or "LGPL-3.0-only OR" in terms, name
