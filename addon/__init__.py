"""Anki imports this file to start the add-on."""

from .ssp_mmc.gui.startup import start

start()
