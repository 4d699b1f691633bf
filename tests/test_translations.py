from string import Formatter

import pytest
from babel.messages.pofile import read_po

from translations import CATALOGUES, source_messages


def fields(text):
    text = text if isinstance(text, str) else text[-1]
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name}


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_every_message_is_translated_with_the_same_fields(path):
    """If this fails, run `python3 tools/run.py translations` and fill in the gaps."""
    with path.open("rb") as file:
        translated = {message.id: message.string for message in read_po(file) if message.id}
    assert set(translated) == {message.id for message in source_messages() if message.id}
    for original, translation in translated.items():
        assert translation
        assert fields(translation) == fields(original)
