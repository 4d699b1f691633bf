"""Brings the .po files up to date with the messages in the source."""

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from run import ROOT

SOURCE = ROOT / "addon" / "ssp_mmc"
CATALOGUES = sorted((SOURCE / "locale").glob("*.po"))


def source_messages() -> Catalog:
    catalogue = Catalog()
    for _file, _line, text, _comments, _context in extract_from_dir(SOURCE):
        catalogue.add(text)
    return catalogue


def main() -> None:
    for path in CATALOGUES:
        with path.open("rb") as file:
            catalogue = read_po(file)
        catalogue.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
        for message in catalogue:
            # Babel mistakes text such as "90% recall" for a Python format string.
            message.flags.discard("python-format")
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, sort_output=True, ignore_obsolete=True)
        print(path.name, sum(not message.string for message in catalogue), "untranslated")


if __name__ == "__main__":
    main()
