"""Every query, write and private name of Anki's."""
